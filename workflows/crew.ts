export const ROLES = ['orchestrator', 'junior', 'reviewer', 'senior', 'writer'] as const;
export type Role = (typeof ROLES)[number];
export type Coder = Extract<Role, 'junior' | 'senior'>;

/** Code uses the plain role names; people see these. */
export const NAMES: Record<Role, string> = {
  orchestrator: 'Bishop',
  junior: 'Hicks',
  reviewer: 'Apone',
  senior: 'Vasquez',
  writer: 'Lambert',
};
