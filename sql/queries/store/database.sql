-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended(:name, 0));

-- name: analyse_grown
-- Plans for the next stages need statistics, and autovacuum would bring them too late. A table
-- that has grown by less than a fifth since they were taken keeps them.
DO $$
DECLARE stale regclass;
BEGIN
    FOR stale IN
        SELECT oid FROM pg_class
        WHERE relnamespace = 'shelfsort'::regnamespace AND relkind = 'r' AND relname <> 'blob'
            AND pg_relation_size(oid) / current_setting('block_size')::integer > 1.2 * relpages
    LOOP
        EXECUTE format('ANALYZE %s', stale);
    END LOOP;
END $$;

-- name: begin
-- For each transaction, since a pooler may give each one another session.
SET LOCAL search_path = shelfsort;
SET LOCAL work_mem = '128MB';
SET LOCAL jit = off;
DO $$
BEGIN
    SET LOCAL temp_buffers = '256MB';
EXCEPTION WHEN invalid_parameter_value THEN
    -- Another client of the pooler has used a temporary table, which fixed the size.
END $$;
SELECT set_config('statement_timeout', coalesce(:timeout, current_setting('statement_timeout')), true);
