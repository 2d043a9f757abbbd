-- name: forget_unreadable
DELETE FROM inbox_entry WHERE problem IS NOT NULL;

-- name: note_inbox_entry
INSERT INTO inbox_entry (location, stamp, problem) VALUES (:location, :stamp, :problem)
ON CONFLICT (location) DO UPDATE SET stamp = excluded.stamp, problem = excluded.problem;

-- name: is_loaded
-- A file that has been put back as it once was has changed again.
SELECT EXISTS (
    SELECT FROM file same
    WHERE fingerprint = :fingerprint AND replay_of IS NULL AND NOT EXISTS (
        SELECT FROM file
        WHERE location = :location AND replay_of IS NULL AND file_id > same.file_id
    )
);

-- name: has_day
SELECT EXISTS (
    SELECT FROM file JOIN feed USING (file_id) WHERE fingerprint = :fingerprint AND observed_on = :day
) OR EXISTS (SELECT FROM file WHERE fingerprint = :fingerprint AND NOT is_validated);

-- name: add_file
INSERT INTO file (
    run_id, fingerprint, location, name, origin, in_inbox, modified, flags, replay_of, warnings
)
VALUES (
    :run_id, :fingerprint, :location, :name, :origin, :in_inbox, :modified, :flags, :replay_of,
    CAST(:warnings AS text[])
)
RETURNING file_id;

-- name: files_to_replay
-- The latest reading of each file that a later file has not wholly superseded.
WITH reading AS (
    SELECT *, coalesce(replay_of, file_id) AS original_id FROM file
), current AS (
    SELECT original_id, min(observed_on) AS first_day, bool_or(
        rows_rejected > 0 OR status = 'held'
        OR feed_id IN (SELECT feed_id FROM exclusion WHERE is_conflict AND to_release IS NULL)
    ) AS has_rejections
    FROM feed_status JOIN reading USING (file_id)
    WHERE status NOT IN ('superseded', 'discarded')
    GROUP BY original_id
)
SELECT DISTINCT ON (original_id)
    reading.*, first_day,
    EXISTS (SELECT FROM blob WHERE key = 'file/' || original_id || '/bytes') AS is_kept
FROM reading
JOIN current USING (original_id)
WHERE CASE
    WHEN cardinality(CAST(:names AS text[])) = 0 THEN has_rejections
    ELSE CAST(:names AS text[]) && ARRAY[name, location]
END
ORDER BY original_id, file_id DESC;
