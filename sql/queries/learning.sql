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

-- name: names_to_code
-- `answer` is what people have said of the name, by the strongest means.
SELECT name_id, name, retailer_category, category_id, c.answer, c.source
FROM (
    SELECT name_id, category_id FROM assignment a
    WHERE to_release IS NULL AND category_id IS NOT NULL
        AND NOT EXISTS (SELECT FROM suggestion WHERE name_id = a.name_id AND :only_unscored)
    UNION ALL
    -- Those that the run is about to publish, unless another run has done so meanwhile.
    SELECT * FROM unnest(CAST(:names AS integer[]), CAST(:categories AS integer[])) p (name_id, category_id)
    WHERE NOT EXISTS (
        SELECT FROM assignment WHERE name_id = p.name_id AND to_release IS NULL AND category_id IS NOT NULL
    )
) categorised
JOIN name USING (name_id)
LEFT JOIN (
    SELECT name_id, min(retailer_category) AS retailer_category FROM listing
    WHERE retailer_category IS NOT NULL
    GROUP BY name_id
) hints USING (name_id)
LEFT JOIN (
    SELECT DISTINCT ON (name_id) name_id, coalesce(code, status) AS answer, source
    FROM live_code JOIN listing USING (listing_id)
    WHERE source <> 'model'
    ORDER BY name_id, array_position(ARRAY['person', 'rule', 'category'], source), listing_id
) c USING (name_id)
ORDER BY name_id;

-- name: count_scored_names
SELECT count(*) FROM assignment JOIN suggestion USING (name_id)
WHERE to_release IS NULL AND category_id IS NOT NULL;

-- name: add_classifier
INSERT INTO classifier (
    run_id, taxonomy_id, fingerprint, names, labels, target_precision, threshold, held_out,
    held_out_accuracy
) VALUES (
    :run_id, :taxonomy_id, :fingerprint, :names, :labels, :target_precision, :threshold, :held_out,
    :held_out_accuracy
);
DELETE FROM blob WHERE key = 'classifier';
UPDATE blob SET key = 'classifier' WHERE key = :weights;

-- name: forget_suggestions
DELETE FROM suggestion;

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

-- name: recode_changes
SELECT name, old_answer, new_answer FROM recode_change JOIN name USING (name_id)
ORDER BY old_answer, new_answer, name;

-- name: recode
CREATE TEMP TABLE approved_change ON COMMIT DROP AS SELECT * FROM recode_change;
UPDATE model_answer SET to_release = :release
WHERE to_release IS NULL AND name_id IN (SELECT name_id FROM approved_change);
INSERT INTO model_answer (name_id, taxonomy_id, answer, from_release)
SELECT name_id, (SELECT taxonomy_id FROM active_taxonomy), new_answer, :release
FROM approved_change WHERE new_answer IS NOT NULL;

-- name: revert_model_answers
-- What the release replaced comes back, unless a later recode has dealt with the name.
CREATE TEMP TABLE reverted_name ON COMMIT DROP AS
SELECT name_id FROM model_answer WHERE :reverted IN (from_release, to_release)
EXCEPT
SELECT name_id FROM model_answer WHERE to_release > :reverted;
UPDATE model_answer SET to_release = :release
WHERE to_release IS NULL AND name_id IN (SELECT name_id FROM reverted_name);
INSERT INTO model_answer (name_id, taxonomy_id, answer, from_release)
SELECT name_id, taxonomy_id, answer, :release FROM model_answer JOIN reverted_name USING (name_id)
WHERE to_release = :reverted;
SELECT count(*) FROM reverted_name;

-- name: restore_model_answers
-- Answers that gave way under a taxonomy come back when its load is undone.
CREATE TEMP TABLE restored_answer ON COMMIT DROP AS
SELECT name_id, taxonomy_id, answer FROM model_answer was
WHERE from_release < :loaded AND to_release > :loaded AND EXISTS (
    SELECT FROM model_answer
    WHERE name_id = was.name_id AND to_release IS NULL
        AND taxonomy_id > (SELECT taxonomy_id FROM active_taxonomy)
);
UPDATE model_answer SET to_release = :release
WHERE to_release IS NULL AND name_id IN (SELECT name_id FROM restored_answer);
INSERT INTO model_answer (name_id, taxonomy_id, answer, from_release)
SELECT *, :release FROM restored_answer;
