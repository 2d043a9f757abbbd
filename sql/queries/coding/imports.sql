-- name: name_verdicts
SELECT DISTINCT ON (name_key) CAST(name_key AS text), name, live_answer FROM standing_verdict
WHERE name_key IS NOT NULL
ORDER BY name_key, verdict_id DESC;

-- name: count_seen_keys
SELECT count(DISTINCT name_key) FROM listing_key WHERE name_key = ANY(CAST(:keys AS uuid[]));
