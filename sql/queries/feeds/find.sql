-- name: loaded_inbox_entries
SELECT location, stamp FROM inbox_entry WHERE problem IS NULL;

-- name: forget_skipped_files
DELETE FROM skipped_file WHERE is_named OR NOT :is_named;

-- name: note_skipped_files
INSERT INTO skipped_file (origin, is_named, reason)
SELECT unnest(CAST(:origins AS text[])), :is_named, :reason;
