-- A record as version 1 of the schema made it, with rows.sql. Never edit these: add a migration.
create table migrations (version integer primary key);
insert into migrations values (1);
create table record (id text not null);
insert into record values ('version-1');
create table missions (id text primary key, title text not null, repo text not null, repository text not null,
  state text not null, created_at bigint not null, ended_at bigint, run text, host text, pinned integer not null,
  clone integer not null default 0, workspace text, fence integer not null default 0, holder text, deaths integer not null default 0,
  cost_usd double precision not null default 0, budget_usd double precision, worked_ms double precision not null default 0,
  hours_grants integer not null default 1, steps_grants integer not null default 1,
  tests text not null default 'none', steps text not null default '[]', question text, doing text, cause text,
  refused integer not null default 0);
create index missions_by_state on missions (state, host);
create index missions_by_age on missions (created_at);
create table papers (mission text not null, name text not null, body text not null, primary key (mission, name));
create table rounds (mission text not null, step integer not null, round integer not null, body text not null,
  primary key (mission, step, round));
create table events (id integer primary key autoincrement, mission text not null, at bigint not null, kind text not null,
  text text not null, role text, step integer, round integer, call integer, cost_usd double precision, key text,
  data text);
create index events_by_mission on events (mission, id);
create unique index events_by_key on events (mission, key);
create index events_by_kind on events (kind, at, round, mission);
create table calls (id integer primary key autoincrement, mission text not null, number integer not null, key text not null,
  role text not null, model text not null, step integer, round integer, week integer not null,
  closed integer not null default 0, directives text not null, cost_usd double precision not null default 0,
  input_tokens bigint not null default 0, cached_tokens bigint not null default 0, output_tokens bigint not null default 0, unique (mission, key));
create index calls_by_week on calls (week, role, model, cost_usd, input_tokens, cached_tokens);
create table journal (call bigint not null, position integer not null, entry text not null,
  primary key (call, position));
create table texts (id text primary key, body text not null);
create table findings (id integer primary key autoincrement, repository text not null, role text, topic text not null,
  observation text not null, rule text not null, rule_key text not null, state text not null,
  created_at bigint not null, directive bigint, unique (repository, rule_key, topic));
create index findings_by_topic on findings (topic);
create table sightings (finding bigint not null, mission text, step integer, at bigint not null,
  account text not null);
create index sightings_by_finding on sightings (finding);
create index sightings_by_mission on sightings (mission);
create table directives (id integer primary key autoincrement, rule text not null, role text, repository text, topic text,
  created_at bigint not null, retired_at bigint);
create table documents (id integer primary key autoincrement, kind text not null, mission text, repository text not null, finding bigint,
  title text not null, body text not null);
create virtual table terms using fts5(title, body, content = '', tokenize = 'porter unicode61');
insert into terms (rowid, title, body) values (1, 'export the ledger', 'export the ledger');
insert into terms (rowid, title, body) values (2, 'export the ledger', 'parse the ledger carry out parse the ledger it works');
insert into terms (rowid, title, body) values (3, '1 1 warning', 'terse name');
insert into terms (rowid, title, body) values (4, 'rounding round money half to even', 'rounded half up');
insert into terms (rowid, title, body) values (5, 'export the ledger', 'all went well');
