-- name: witnesses
-- Of the assignments that were written from a release on.
SELECT coalesce(jsonb_agg(w), '[]')::text FROM (
    SELECT name_id, category_id, confidence FROM assignment
    WHERE to_release IS NULL AND from_release >= :release AND confidence IS NOT NULL
        AND source <> 'person'
    ORDER BY hashint4(name_id)
    LIMIT 200
) w;

-- name: add_fit_check
INSERT INTO fit_check (names, witnesses, trial, method, affinity)
SELECT count(*), :witnesses, :trial, :method, :affinity FROM assignment WHERE to_release IS NULL;

-- name: standing_fit_check
-- A person's edits leave a check standing, since a refit would keep them.
SELECT checked_at, names, trial, method, affinity FROM fit_check
WHERE 0.9 * jsonb_array_length(witnesses) <= (
    SELECT count(*)
    FROM jsonb_to_recordset(witnesses) w (name_id integer, category_id integer, confidence real)
    JOIN assignment a ON a.name_id = w.name_id AND to_release IS NULL
    WHERE source = 'person' OR (a.category_id, a.confidence) = (w.category_id, w.confidence)
)
ORDER BY check_id DESC
LIMIT 1;

-- name: method_of_run
-- Of the run that made a release, or else of the last run.
SELECT coalesce(settings ->> 'method', 'auto'), coalesce(settings ->> 'affinity', 'encoder') FROM run
ORDER BY run_id IN (SELECT run_id FROM release WHERE release_id = :release) DESC, run_id DESC
LIMIT 1;
