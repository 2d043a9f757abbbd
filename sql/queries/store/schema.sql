-- name: schema_digest
SELECT obj_description(to_regnamespace('shelfsort'), 'pg_namespace');

-- name: create_schema
CREATE SCHEMA IF NOT EXISTS shelfsort;

-- name: set_schema_digest
COMMENT ON SCHEMA shelfsort IS :digest;
