-- name: learning_state
SELECT
    (SELECT taxonomy_id FROM active_taxonomy) AS taxonomy_id,
    (SELECT count(*) || '/' || coalesce(sum(verdict_id), 0) FROM standing_verdict) AS verdicts,
    (SELECT count(undoes) FROM decision) AS undos,
    (SELECT coalesce(max(classifier_id), 0) FROM classifier) AS classifier_id;

-- name: live_classifier
SELECT * FROM classifier ORDER BY classifier_id DESC LIMIT 1;

-- name: has_names
SELECT EXISTS (
    SELECT FROM assignment a
    WHERE to_release IS NULL AND category_id IS NOT NULL
        AND NOT EXISTS (SELECT FROM suggestion WHERE name_id = a.name_id AND :only_unscored)
);

-- name: lacks_suggestions
SELECT NOT EXISTS (SELECT FROM suggestion)
    AND EXISTS (SELECT FROM assignment WHERE to_release IS NULL AND category_id IS NOT NULL);

-- name: add_classifier
INSERT INTO classifier (
    run_id, taxonomy_id, fingerprint, names, labels, target_precision, threshold, held_out,
    held_out_accuracy
) VALUES (
    :run_id, :taxonomy_id, :fingerprint, :names, :labels, :target_precision, :threshold, :held_out,
    :held_out_accuracy
);

-- name: create_staged_suggestions
CREATE TEMP TABLE staged_suggestion (
    name_id integer, first text, second text, third text, answer text, margin real,
    is_confident boolean, position real, reason text
) ON COMMIT DROP;

-- name: add_suggestions
INSERT INTO suggestion
SELECT
    name_id, array_remove(ARRAY[first, second, third], NULL), answer, margin,
    is_confident AND :is_trusted, position, reason
FROM staged_suggestion
ON CONFLICT DO NOTHING;

-- name: add_model_answers
-- For confident names that have a product about which nothing is said. An earlier answer gives way
-- only if a new taxonomy has no place for it.
ANALYZE staged_suggestion;
CREATE TEMP TABLE fresh_answer ON COMMIT DROP AS
SELECT name_id, answer FROM staged_suggestion s
WHERE is_confident AND NOT EXISTS (
    SELECT FROM live_model_answer WHERE name_id = s.name_id AND live_answer IS NOT NULL
) AND EXISTS (
    SELECT FROM listing l
    WHERE name_id = s.name_id AND NOT EXISTS (SELECT FROM live_code WHERE listing_id = l.listing_id)
);
UPDATE model_answer SET to_release = :release
WHERE to_release IS NULL AND name_id IN (SELECT name_id FROM fresh_answer);
INSERT INTO model_answer (name_id, taxonomy_id, answer, from_release)
SELECT name_id, (SELECT taxonomy_id FROM active_taxonomy), answer, :release FROM fresh_answer;
