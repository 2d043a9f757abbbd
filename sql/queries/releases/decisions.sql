-- name: add_decision
INSERT INTO decision (release_id, kind, summary, detail, decided_by, undoes)
VALUES (:release, :kind, :summary, :detail, :who, :undoes)
RETURNING decision_id;

-- name: standing_decision
SELECT * FROM standing_decision
WHERE decision_id = CAST(:decision_id AS bigint) OR (:decision_id IS NULL AND decided_by = :who)
ORDER BY decision_id DESC
LIMIT 1;

-- name: later_decision_on_same_categories
-- One that placed the same names, changed the same category, or retired one they came from.
SELECT max(decision_id) FROM standing_decision d
WHERE d.release_id > :release AND (
    EXISTS (
        SELECT FROM assignment ours JOIN assignment theirs USING (name_id)
        WHERE ours.from_release = :release AND theirs.from_release = d.release_id
    ) OR EXISTS (
        SELECT FROM category_version ours JOIN category_version theirs USING (category_id)
        WHERE ours.from_release = :release AND theirs.to_release = d.release_id
    ) OR EXISTS (
        SELECT FROM assignment ours JOIN category_event e USING (category_id)
        WHERE ours.to_release = :release AND e.release_id = d.release_id AND e.event = 'merged into'
    )
) AND d.kind IN ('rename', 'merge', 'split', 'move');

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

-- name: later_publication
SELECT max(decision_id) FROM pub.publication
WHERE decision_id > :decision_id AND :decision_id IN (SELECT decision_id FROM publication);

-- name: later_decision_on_same_articles
-- One on any product of the articles that this release changed.
SELECT max(decision_id) FROM standing_pair_verdict v
JOIN decision USING (decision_id)
WHERE release_id > :release AND EXISTS (
    SELECT FROM article_member ours JOIN article_member theirs USING (article_id)
    WHERE (ours.from_release = :release OR ours.to_release = :release)
        AND theirs.product_id IN (v.product_id, v.other_id)
        AND holds(theirs.from_release, theirs.to_release, release_id - 1)
        AND (kind <> 'no join' OR theirs.from_release = :release)
);
