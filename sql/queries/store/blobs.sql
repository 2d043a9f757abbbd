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
