/** One crew's try at one case. Both count from 0. */
export interface Trial {
  case: number;
  crew: number;
}

export const FIRST_TRIAL: Trial = { case: 0, crew: 0 };

/** After a void trial its case cannot count, so no other crew is paid to try it. */
export const trialAfter = (last: Trial, crews: number, wasVoid: boolean): Trial =>
  wasVoid || last.crew + 1 === crews ? { case: last.case + 1, crew: 0 } : { case: last.case, crew: last.crew + 1 };
