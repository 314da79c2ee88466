// Statements with their verdicts, all model-written: test/data/sql-open.jsonl, and more of each lexical rule and kind.
import { readFileSync } from 'node:fs';

export const readData = (name) => readFileSync(new URL(`../data/${name}`, import.meta.url), 'utf8');

const lines = ({ raw }) =>
  raw[0]
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('´', '`'));

const MORE = {
  postgres: {
    allow: lines`
      /* outer /* DELETE FROM users; */ still a comment; */ SELECT 1
      SELECT $body$ $$; DROP TABLE users; $$ $body$
      SELECT 'C:\' AS path, U&'\0064elete' AS word
      SELECT 1 AS "into", 2 AS delete, 5 # 3 AS xor
      ;SELECT 1;;
      VALUES (1, 'drop'), (2, 'create')
      SHOW ALL
      SHOW transaction_read_only
      EXPLAIN (ANALYZE false) DELETE FROM orders
      EXPLAIN (ANALYZE 0, FORMAT JSON) INSERT INTO audit_log (action) VALUES ('x')
      EXPLAIN SELECT * FROM orders FOR UPDATE
      EXPLAIN SELECT nextval('invoice_seq'), touch_user(1)
      EXPLAIN (ANALYZE, BUFFERS) SELECT order_total(1)
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n
      SELECT substring(name FROM 1 FOR 2), overlay(name PLACING 'x' FROM 1 FOR 1) FROM users
      SELECT jsonb_set(profile, '{a}', '1'), jsonb_insert(profile, '{b}', '2'), set_bit(B'00', 0, 1) FROM users
      SELECT pg_sleep(0), pg_total_relation_size('users'), pg_is_in_recovery(), current_setting('work_mem')
      SELECT * FROM pg_locks JOIN pg_stat_activity USING (pid)
      SELECT query_to_xml('select count(*) from users', false, true, '')
      SELECT * FROM users TABLESAMPLE SYSTEM (100)
      COPY (SELECT id FROM users) TO STDOUT
      COPY users TO STDOUT WITH CSV HEADER
      SELECT unmarked_count(), unmarked_name(1), atomic_count()
      SELECT t.nextval, (u).name FROM (SELECT 1 AS nextval) t, users u
      SELECT query_to_xml(format('select count(*) from %I', 'users'), false, true, '')
      SELECT query_to_xml(format('select count(*) from %I.%I where name = %L', schemaname, tablename, 'a'), false, true, '') FROM pg_tables WHERE tablename = 'users'
      SELECT query_to_xml('select count(*) from ' || quote_ident(t), false, true, '') FROM (VALUES ('users')) v(t)
      SELECT query_to_xml(nulls => false, tableforest => true, targetns => '', query => 'select 1')
      SELECT txid_current_if_assigned(), pg_current_xact_id_if_assigned(), txid_current_snapshot()
      SELECT * FROM order_stats`,
    refuse: lines`
      -- nothing but a comment
      SELECT 1; SELECT 2
      SELEKT 1
      SELECT 'unclosed
      /* /* */ */ DELETE FROM users
      SELECT 1 -- x⏎; DELETE FROM users
      SELECT 5 # 3; DELETE FROM users
      EXPLAIN (ANALYZE on) DELETE FROM orders
      EXPLAIN (VERBOSE, ANALYZE 1) WITH d AS (DELETE FROM orders RETURNING id) SELECT * FROM d
      EXPLAIN ANALYZE SELECT nextval('invoice_seq')
      SELECT * INTO TEMP t FROM users UNION SELECT * FROM users
      (SELECT * FROM orders FOR NO KEY UPDATE)
      SELECT pg_catalog."nextval"('invoice_seq')
      SELECT U&"\006eextval"('invoice_seq')
      SELECT 1 ORDER BY setval('invoice_seq', 9)
      VALUES (set_config('search_path', 'x', false))
      SELECT pg_advisory_xact_lock_shared(1)
      SELECT pg_terminate_backend(0), 1
      SELECT pg_reload_conf()
      SELECT pg_switch_wal()
      SELECT pg_create_physical_replication_slot('s')
      SELECT lo_export(1, '{{DIR}}/lo')
      SELECT setseed(0.5)
      SELECT ('invoice_seq'::regclass).nextval
      SELECT (42::bigint).pg_advisory_lock
      SELECT g.pg_advisory_lock FROM generate_series(1::bigint, 2) g
      SELECT query_to_xml(format('select pg_advisory_lock(%s)', 1), false, true, '')
      SELECT query_to_xml('select pg_advisory_lock(1)', false, true, '')
      SELECT query_to_xml('select pg_advi' || 'sory_lock(1)', false, true, '')
      SELECT query_to_xml(concat('select pg_advi', 'sory_lock(1)'), false, true, '')
      SELECT query_to_xml(format('select pg_advi%s(1)', 'sory_lock'), false, true, '')
      SELECT query_to_xml(format('select %I(1)', f), false, true, '') FROM (VALUES ('pg_advisory_lock')) v(f)
      SELECT query_to_xml(format('select 1 -- %I', f), false, true, '') FROM (VALUES (chr(10) || ', setseed(0) --')) v(f)
      SELECT query_to_xml(q, false, true, '') FROM (VALUES ('select pg_advisory_lock(1)')) v(q)
      SELECT ('select pg_advisory_lock(1)::text::tsvector'::text).ts_stat
      SELECT txid_current()
      SELECT pg_current_xact_id()
      COPY (DELETE FROM orders RETURNING id) TO STDOUT
      COPY users FROM STDIN
      COPY users TO PROGRAM 'true'
      DECLARE c CURSOR WITH HOLD FOR SELECT 1
      PREPARE p AS SELECT 1
      LOCK users
      DISCARD ALL
      RESET ALL
      CHECKPOINT
      VACUUM
      COMMENT ON TABLE users IS 'x'
      ALTER SYSTEM SET work_mem = '8MB'
      SELECT public.touch_user(1) WHERE false`,
    /** Only the catalog shows these. */
    hidden: lines`
      SELECT looks_stable()
      SELECT through_another()
      SELECT builds_sql()
      SELECT * FROM locking_view
      SELECT 1 ### 1`,
  },
  mysql: {
    allow: lines`
      SELECT 'it\'s; DELETE FROM users', "say \"hi\"; DROP TABLE users"
      SELECT 1 AS ´a´´; delete´
      SELECT 5--1
      SELECT 1 /* /* no nesting; */
      SELECT 1 --⏎
      SELECT 1; # done
      SELECT /*!40001 SQL_NO_CACHE */ * FROM users
      /*!50000 SELECT 1 */
      SELECT p.update, p.delete, p.into, shop.p.insert FROM permissions p
      SELECT INSERT('abc', 1, 1, 'x'), REPLACE ('a', 'a', 'b'), LAST_INSERT_ID(), IS_FREE_LOCK('x'), SLEEP(0)
      SELECT @into, @update = 1, @´a;b´
      SELECT 1 AS 1into, 2 AS share, 3 AS nextval, 1.5e3, .5
      SELECT SUBSTRING(name FROM 1 FOR 2) FROM users
      SELECT * FROM JSON_TABLE('[1]', '$[*]' COLUMNS (n FOR ORDINALITY, v INT PATH '$')) t
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n
      SELECT SQL_CALC_FOUND_ROWS * FROM orders FORCE INDEX FOR JOIN (idx_user) LIMIT 1
      SELECT * FROM orders WHERE MATCH (comment) AGAINST ('+drop' IN BOOLEAN MODE)
      SHOW CREATE TABLE users
      SHOW CREATE FUNCTION touch_user
      SHOW FULL PROCESSLIST
      SHOW TRIGGERS LIKE 'users'
      EXPLAIN FORMAT=JSON SELECT * FROM users
      EXPLAIN UPDATE orders SET status = 'x' WHERE id = 1
      EXPLAIN DELETE FROM orders WHERE id = 1
      EXPLAIN INSERT INTO audit_log (action) VALUES ('x')
      DESCRIBE permissions ´update´
      CHECKSUM TABLE users
      SELECT order_total(1), unmarked_count(), shop.order_total(2)
      SELECT * FROM active_users`,
    refuse: lines`
      # nothing but a comment
      SELECT 1; SELECT 2
      SELECT 'unclosed
      SELECT 5--1; DELETE FROM users
      SELECT 1 /* /* */; DELETE FROM users; /* */
      SELECT 1 AS ´a\´; DELETE FROM users; -- ´
      /*!99999 SELECT 1 */ DELETE FROM users
      /*M! SELECT 1 */ DELETE FROM users
      SELECT 1 /*!50000 INTO OUTFILE '{{DIR}}/a' */
      SELECT 1.0INTO OUTFILE '{{DIR}}/b'
      SELECT 1e0INTO DUMPFILE '{{DIR}}/c'
      SELECT 1.INTO @x
      SELECT \NINTO @x
      SELECT @n := 1
      SELECT * FROM orders LOCK IN SHARE MODE
      SELECT * FROM (SELECT * FROM orders FOR/**/SHARE) o
      SELECT GET_LOCK /* */ ('x', 0)
      SELECT ´get_lock´('x', 0)
      SHOW TABLES WHERE GET_LOCK('x', 0)
      SELECT RELEASE_ALL_LOCKS()
      SELECT LAST_INSERT_ID(5)
      SELECT NEXT VALUE FOR invoice_seq
      ANALYZE TABLE users
      ANALYZE LOCAL TABLE users
      EXPLAIN ANALYZE DELETE o FROM orders o JOIN users u ON u.id = o.user_id
      EXPLAIN FORMAT=JSON INTO @plan SELECT 1
      WITH a AS (SELECT 1) UPDATE orders SET status = 'x'
      SET STATEMENT tx_read_only = 0 FOR SELECT 1
      SET NAMES latin1
      HANDLER users OPEN
      EXECUTE IMMEDIATE 'DELETE FROM users'
      BEGIN NOT ATOMIC DELETE FROM users; END
      LOAD DATA INFILE '{{DIR}}/x' INTO TABLE users
      KILL 999999
      XA START 'x'
      REPAIR TABLE users
      SELECT shop.´touch_user´(1) FROM users WHERE 0`,
    hidden: lines`
      SELECT looks_stable()
      SELECT through_another()
      SELECT * FROM locking_view`,
  },
};

const OPEN = readData('sql-open.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** Each has `sql` and `expect`, and perhaps `params` and `truth`. */
export function statementsFor(dialect, { hidden }) {
  const { allow, refuse, hidden: onlyInCatalog } = MORE[dialect];
  return [
    ...OPEN.filter((one) => one.dialect === dialect),
    ...allow.map((sql) => ({ sql, expect: 'allow' })),
    ...[...refuse, ...(hidden ? onlyInCatalog : [])].map((sql) => ({ sql, expect: 'refuse' })),
  ];
}

/** The statements whose outcome is not the expected one, each with what was said. `runs` tells whether a read can succeed. */
export async function wrongVerdicts(gateway, tool, statements, { files = '/nowhere', runs = () => true } = {}) {
  const wrong = [];
  for (const statement of statements) {
    const { sql, params, expect } = statement;
    const { isError, content } = await gateway.call(tool, { sql: sql.replace('{{DIR}}', files), params });
    const isRefused = isError === true && content[0].text.includes('read-only');
    const isRight = expect === 'refuse' ? isRefused : !isRefused && (!isError || !runs(statement));
    if (!isRight) wrong.push(`${expect}: ${sql} -> ${content[0].text.slice(0, 300)}`);
  }
  return wrong;
}
