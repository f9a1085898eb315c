export const union = (a: string[], b: string[]): string[] => [...new Set([...a, ...b])];

export function without(paths: string[], unwanted: string[]): string[] {
  const set = new Set(unwanted);
  return paths.filter((path) => !set.has(path));
}

export const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);
