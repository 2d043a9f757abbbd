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

-- name: blob_rows
-- Parts are stored uncompressed, so only the pages that hold these rows are read.
SELECT string_agg(substring(data FROM number % :per_part * :size + 1 FOR :size), '' ORDER BY place)
FROM unnest(CAST(:rows AS integer[])) WITH ORDINALITY AS wanted (number, place)
CROSS JOIN LATERAL (
    SELECT data FROM blob WHERE key = :key AND part = number / :per_part OFFSET 0
) AS found;
