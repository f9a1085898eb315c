export { escalation } from './escalation.ts';
export { mission } from './mission.ts';
export { notification } from './notification.ts';
