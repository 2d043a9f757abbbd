-- name: loaded_inbox_entries
SELECT location, stamp FROM inbox_entry WHERE problem IS NULL;
