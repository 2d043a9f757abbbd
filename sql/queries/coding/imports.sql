-- name: name_verdicts
SELECT DISTINCT ON (name_key) CAST(name_key AS text), name, live_answer FROM standing_verdict
WHERE name_key IS NOT NULL
ORDER BY name_key, verdict_id DESC;

-- name: count_seen_keys
SELECT count(DISTINCT name_key) FROM listing_key WHERE name_key = ANY(CAST(:keys AS uuid[]));

-- name: has_feed_codes
SELECT EXISTS (SELECT FROM feed_code);

-- name: take_feed_codes
-- A day that was loaded before, and has come again unchanged, has no feed of this file.
WITH taken AS (
    DELETE FROM feed_code c
    WHERE NOT EXISTS (
        SELECT FROM feed f
        WHERE (f.file_id, f.retailer_id, f.observed_on) = (c.file_id, c.retailer_id, c.observed_on)
            AND ruling IN ('pending', 'held')
    )
    RETURNING *
)
SELECT file.origin, line, taken.name, code, is_number
FROM taken JOIN file USING (file_id) LEFT JOIN feed USING (file_id, retailer_id, observed_on)
WHERE coalesce(ruling, 'passed') NOT IN ('discarded', 'replayed')
ORDER BY file_id, line;

-- name: answers_of_people
-- On these names, by any means. A split code counts as another answer.
SELECT CAST(name_key AS text), coalesce(code, status)
FROM listing_key JOIN live_code USING (listing_id)
WHERE name_key = ANY(CAST(:keys AS uuid[])) AND source <> 'model';

-- name: undone_answers
SELECT CAST(name_key AS text), answer FROM verdict
WHERE name_key IS NOT NULL AND decision_id IN (SELECT undoes FROM decision);
