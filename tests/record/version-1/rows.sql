insert into missions (id, title, repo, repository, state, created_at, ended_at, run, host, pinned, clone, workspace, fence, holder, deaths, cost_usd, budget_usd, worked_ms, hours_grants, steps_grants, tests, steps, question, doing, cause, refused) values
  ('mission-20270102-01', 'Export the ledger', '/projects/shop', '/projects/shop', 'done', 1798879142513, 1798879155185, '01a2d58d-6309-791f-b604-806136e7885e', 'laptop', 1, 1, null, 11, null, 0, 0.048876, 25, 5648.2143, 1, 1, 'passing', '[{"title":"Parse the ledger","state":"done","rounds":1,"escalated":false,"commit":"73f3712577873f6da0ac414525ba8625d085d851"}]', null, null, null, 0);
insert into papers (mission, name, body) values
  ('mission-20270102-01', 'request', '{"goal":"Export the ledger","repo":"/projects/shop","base":"48a788944f96c316798b6a89b75f86a4ed9192a8","test":"echo ok"}'),
  ('mission-20270102-01', 'launch', '{"base":"48a788944f96c316798b6a89b75f86a4ed9192a8","test":"echo ok","limits":{"budgetUsd":25,"hours":72,"steps":40,"turns":200,"repeats":5,"idleTurns":3,"outageHours":6,"commandMinutes":30},"roles":{},"instructions":[],"map":"1 file when the mission began.\n\n./: README.md","baseline":{"passed":true,"output":"ok\n[exit code 0]"}}'),
  ('mission-20270102-01', 'plan', '{"criteria":["It works."],"steps":[{"title":"Parse the ledger","instructions":"Carry out: Parse the ledger"}]}'),
  ('mission-20270102-01', 'notes', '"Rows are in a.txt."'),
  ('mission-20270102-01', 'debrief', '"All went well."');
insert into rounds (mission, step, round, body) values
  ('mission-20270102-01', 1, 1, '{"step":1,"round":1,"tree":"b6b39f43a36892edcab9cf7a51221b213a6ef8f8","ignored":[],"coder":"junior","clone":1,"summary":"Parses rows.","assumptions":["Cents are integers."],"replies":[],"tests":{"passed":true,"output":"ok\n[exit code 0]"},"review":{"issues":[{"id":"1.1","severity":"warning","summary":"Terse name"}],"testChanges":[],"files":["a.txt"]}}');
insert into events (mission, at, kind, text, role, step, round, call, cost_usd, key, data) values
  ('mission-20270102-01', 1798879142528, 'started', 'Mission started: Export the ledger', null, null, null, null, null, null, null),
  ('mission-20270102-01', 1798879145903, 'prepared', 'Workspace ready at 48a788944f.
Set-up: none
Tests:  echo ok
Limits: $25.00, 72 working hours, 40 steps, 200 turns a call', null, null, null, null, null, null, null),
  ('mission-20270102-01', 1798879145903, 'remark', 'The tests pass before the mission, so any failure from here on fails its round.', null, null, null, null, null, null, null),
  ('mission-20270102-01', 1798879146167, 'called', 'Starts planning (claude-fable-5-2).', 'orchestrator', null, null, 1, null, null, null),
  ('mission-20270102-01', 1798879147318, 'blocked', 'Blocked (question). Bishop asks: Comma or semicolon?', null, null, null, null, null, 'ask q1', null),
  ('mission-20270102-01', 1798879150796, 'answered', 'user answered: Comma.', null, null, null, null, null, null, '{"text":"Comma.","by":"user","question":{"id":"q1","reason":"question","text":"Bishop asks: Comma or semicolon?","acceptable":false}}'),
  ('mission-20270102-01', 1798879151108, 'planned', 'Planned 1 step.
1. Parse the ledger', 'orchestrator', null, null, 1, 0.030424, null, null),
  ('mission-20270102-01', 1798879151547, 'called', 'Starts coding (claude-sonnet-5-6).', 'junior', 1, 1, 2, null, null, null),
  ('mission-20270102-01', 1798879152657, 'coded', 'Parses rows.
Assumed: Cents are integers.', 'junior', 1, 1, 2, 0.007859, null, null),
  ('mission-20270102-01', 1798879153513, 'tested', 'The tests pass.', null, 1, 1, null, null, null, null),
  ('mission-20270102-01', 1798879153703, 'called', 'Starts reviewing (claude-opus-5-6).', 'reviewer', 1, 1, 3, null, null, null),
  ('mission-20270102-01', 1798879153758, 'reviewed', 'Round passed.
1.1 (warning): Terse name', 'reviewer', 1, 1, 3, 0.010255, null, null),
  ('mission-20270102-01', 1798879154364, 'committed', 'Committed 73f3712577: Parse the ledger', null, 1, 1, null, null, null, null),
  ('mission-20270102-01', 1798879154574, 'called', 'Starts taking notes (claude-haiku-5-5).', 'writer', 1, null, 4, null, null, null),
  ('mission-20270102-01', 1798879154651, 'noted', 'Updated the context.
Finding (rounding): Rounded half up.', 'writer', 1, null, 4, 0.000205, null, null),
  ('mission-20270102-01', 1798879154913, 'called', 'Starts writing the debrief (claude-haiku-5-5).', 'writer', null, null, 5, null, null, null),
  ('mission-20270102-01', 1798879154945, 'noted', 'Wrote the debrief.', 'writer', null, null, 5, 0.000133, null, null),
  ('mission-20270102-01', 1798879155187, 'ended', 'Mission done, 1 of 1 step accepted.
The tests pass.', null, null, null, null, null, null, null);
insert into calls (mission, number, key, role, model, step, round, week, closed, directives, cost_usd, input_tokens, cached_tokens, output_tokens) values
  ('mission-20270102-01', 1, 'plan 0', 'orchestrator', 'claude-fable-5-2', null, null, 2973, 1, '[]', 0.030424, 2296, 1120, 461),
  ('mission-20270102-01', 2, 'code 1.1 in clone 1', 'junior', 'claude-sonnet-5-6', 1, 1, 2973, 1, '[]', 0.007859, 2536, 1238, 449),
  ('mission-20270102-01', 3, 'review 1.1 in clone 1', 'reviewer', 'claude-opus-5-6', 1, 1, 2973, 1, '[]', 0.010255, 1139, 0, 228),
  ('mission-20270102-01', 4, 'notes 1', 'writer', 'claude-haiku-5-5', 1, null, 2973, 1, '[]', 0.000205, 660, 0, 250),
  ('mission-20270102-01', 5, 'debrief 1', 'writer', 'claude-haiku-5-5', null, null, 2973, 1, '[]', 0.000133, 707, 544, 223);
insert into journal (call, position, entry) values
  (5, 0, '{"kind":"opened","model":"claude-haiku-5-5","effort":"low","system":"You are Lambert.","tools":[{"name":"submit_notes","input_schema":{"type":"object"}}],"brief":["The goal.","Write the debrief."],"heard":6}'),
  (5, 1, '{"kind":"reply","content":[{"type":"thinking","thinking":"","signature":"16f83bd1b86b535507c980563c89c037"},{"type":"tool_use","id":"toolu_7_0","name":"submit_notes","input":{"text":"All went well.","findings":[]}}],"stop":"tool_use","spend":{"usd":0.00013324000000000002,"input":707,"cached":544,"output":223}}'),
  (5, 2, '{"kind":"result","id":"toolu_7_0","text":"Handed in.","handIn":{"text":"All went well.","findings":[]}}');
insert into findings (repository, role, topic, observation, rule, rule_key, state, created_at, directive) values
  ('/projects/shop', 'junior', 'rounding', 'Rounded half up.', 'Round money half to even.', '9ec8d18255d2fbab43bd86c6681bef25', 'approved', 1798879154652, 1);
insert into sightings (finding, mission, step, at, account) values
  (1, 'mission-20270102-01', 1, 1798879154652, 'Rounded half up.');
insert into directives (rule, role, repository, topic, created_at, retired_at) values
  ('Round money half to even.', null, '/projects/shop', 'rounding', 1798879156046, null);
insert into documents (kind, mission, repository, finding, title, body) values
  ('mission', 'mission-20270102-01', '/projects/shop', null, 'Export the ledger', 'Export the ledger'),
  ('plan', 'mission-20270102-01', '/projects/shop', null, 'Export the ledger', 'Parse the ledger: Carry out: Parse the ledger
It works.'),
  ('issue', 'mission-20270102-01', '/projects/shop', null, '1.1 (warning)', 'Terse name'),
  ('finding', 'mission-20270102-01', '/projects/shop', 1, 'rounding: Round money half to even.', 'Rounded half up.'),
  ('debrief', 'mission-20270102-01', '/projects/shop', null, 'Export the ledger', 'All went well.');
