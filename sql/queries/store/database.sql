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
