-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended(:name, 0));

-- name: schema_digest
SELECT obj_description(to_regnamespace('shelfsort'), 'pg_namespace');

-- name: create_schema
CREATE SCHEMA IF NOT EXISTS shelfsort;

-- name: set_schema_digest
COMMENT ON SCHEMA shelfsort IS :digest;

-- name: become_reader
SET TRANSACTION READ ONLY;
SET LOCAL ROLE shelfsort_reader;
SET LOCAL search_path = pub, public;
SET LOCAL cursor_tuple_fraction = 1;

-- name: open_result
-- OPEN takes one statement only, so the text cannot end the transaction and go on as the owner.
SELECT set_config('shelfsort.query', :query, true);
DO $$
DECLARE result refcursor := 'result';
BEGIN
    OPEN result NO SCROLL FOR EXECUTE current_setting('shelfsort.query');
END $$;

-- name: add_blob_part
INSERT INTO blob (key, part, data) VALUES (:key, :part, :data);

-- name: blob_part
SELECT data FROM blob WHERE key = :key AND part = :part;

-- name: count_blob_parts
SELECT count(*) FROM blob WHERE key = :key;

-- name: delete_blob
DELETE FROM blob WHERE key = :key;

-- name: delete_blobs
DELETE FROM blob WHERE starts_with(key, :prefix);

-- name: rename_blob
UPDATE blob SET key = :new WHERE key = :old;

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
