-- These also run on the tables of every released version.

-- name: has_tables
SELECT to_regclass('shelfsort.alembic_version') IS NOT NULL;

-- name: holds_data
-- Whatever is loaded comes from a file, and whatever a person decides makes a release.
SELECT EXISTS (SELECT FROM file) OR EXISTS (SELECT FROM release);

-- name: revision
SELECT version_num FROM alembic_version;

-- name: latest_work
SELECT ROW((SELECT max(run_id) FROM run), (SELECT max(release_id) FROM release))::text;

-- name: server_major
SELECT current_setting('server_version_num')::integer / 10000;

-- name: allow_long_wait
SET LOCAL idle_in_transaction_session_timeout = 0;
SET LOCAL statement_timeout = 0;

-- name: other_objects
-- A schema is wanted if it has something of our own user's, or a view that reads our views.
WITH found AS (
    SELECT
        tableoid AS catalog, oid, relnamespace AS namespace, relowner AS owner,
        relkind IN ('v', 'm') OR has_table_privilege(oid, 'SELECT') AND NOT row_security_active(oid) AS is_readable,
        has_table_privilege(to_regrole('shelfsort_reader')::oid, oid, 'SELECT') AS is_for_reader
    FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S')
    UNION ALL
    SELECT tableoid, oid, pronamespace, proowner, true, false FROM pg_proc
)
SELECT
    nspname AS schema, quote_ident(nspname) AS pattern, named.identity AS name, named.type,
    bool_or(owner = quote_ident(current_user)::regrole OR found.oid IN (
        SELECT ev_class FROM pg_depend
        JOIN pg_rewrite ON classid = 'pg_rewrite'::regclass AND pg_rewrite.oid = objid
        JOIN pg_class source ON refclassid = 'pg_class'::regclass AND source.oid = refobjid
        WHERE source.relnamespace IN (to_regnamespace('shelfsort'), to_regnamespace('pub'))
    )) OVER (PARTITION BY nspname) AS is_wanted,
    is_readable AND has_schema_privilege(n.oid, 'USAGE') AS is_readable,
    is_for_reader
FROM found JOIN pg_namespace n ON n.oid = namespace, pg_identify_object(catalog, found.oid, 0) named
WHERE NOT starts_with(nspname, 'pg_') AND nspname NOT IN ('information_schema', 'shelfsort', 'pub')
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = catalog AND objid = found.oid AND deptype = 'e')
ORDER BY name;

-- name: require_no_data
-- Any command makes the empty tables, so a restore may replace those, but nothing else.
SELECT pg_advisory_xact_lock(hashtextextended('shelfsort.schema', 0));
DO $$
DECLARE
    ours oid[] := ARRAY(SELECT oid FROM pg_namespace WHERE nspname IN ('shelfsort', 'pub'));
    foreign_one text;
BEGIN
    IF to_regclass('shelfsort.alembic_version') IS NOT NULL AND to_regclass('shelfsort.release') IS NOT NULL THEN
        LOCK shelfsort.file, shelfsort.release IN SHARE MODE;
        IF EXISTS (SELECT FROM shelfsort.file) OR EXISTS (SELECT FROM shelfsort.release) THEN
            RAISE 'this home''s database holds data';
        END IF;
        SELECT dependent.oid::regclass INTO foreign_one FROM pg_depend
        JOIN pg_rewrite ON classid = 'pg_rewrite'::regclass AND pg_rewrite.oid = objid
        JOIN pg_class dependent ON dependent.oid = ev_class AND dependent.relnamespace <> ALL(ours)
        JOIN pg_class source ON refclassid = 'pg_class'::regclass AND source.oid = refobjid
        WHERE source.relnamespace = ANY(ours);
        IF NOT FOUND THEN
            -- shelfsort keeps only views in pub.
            SELECT c.oid::regclass INTO foreign_one FROM pg_class c
            WHERE relnamespace = to_regnamespace('pub') AND relkind IN ('r', 'p', 'm');
        END IF;
    ELSE
        SELECT oid::regclass INTO foreign_one FROM pg_class WHERE relnamespace = ANY(ours);
    END IF;
    IF foreign_one IS NOT NULL THEN
        RAISE 'the database holds %, which would be lost', foreign_one;
    END IF;
END $$;

-- name: drop_schemas
DROP SCHEMA IF EXISTS pub, shelfsort CASCADE;

-- name: end_runs_under_way
-- Without its Airflow id, since a new Airflow would give its first run the same, and rejoin this one.
UPDATE run SET status = 'failed', airflow_run_id = NULL, error = 'the run was under way in a restored backup'
WHERE status = 'running';

-- name: create_reader
-- Roles belong to the server, and no dump has them.
DO $$ BEGIN
    IF to_regrole('shelfsort_reader') IS NULL THEN
        CREATE ROLE shelfsort_reader;
    END IF;
    GRANT shelfsort_reader TO CURRENT_USER;
EXCEPTION WHEN insufficient_privilege OR unique_violation OR duplicate_object THEN
    NULL;
END $$;

-- name: can_become_reader
SELECT pg_has_role(to_regrole('shelfsort_reader')::oid, 'MEMBER');

-- name: let_reader_read
SELECT set_config('shelfsort.relations', CAST(:names AS text[])::text, true);
DO $$
DECLARE relation record;
BEGIN
    FOR relation IN
        SELECT oid::regclass AS name, relnamespace::regnamespace AS schema FROM pg_class
        WHERE oid = ANY(current_setting('shelfsort.relations')::regclass[])
            AND to_regrole('shelfsort_reader') IS NOT NULL
    LOOP
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO shelfsort_reader', relation.schema);
        EXECUTE format('GRANT SELECT ON %s TO shelfsort_reader', relation.name);
    END LOOP;
END $$;
