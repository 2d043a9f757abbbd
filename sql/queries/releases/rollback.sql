-- name: decision_of_release
SELECT decision_id, undoes FROM decision WHERE release_id = :release;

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

-- name: find_release
SELECT release_id, reason FROM release
WHERE release_id = coalesce(CAST(:release AS bigint), (SELECT max(release_id) FROM release));

-- name: revert_feed_rulings
UPDATE feed SET ruling = 'released', decided_by = :who, decided_at = now()
WHERE ruling IN ('discarded', 'replayed', 'held')
    AND feed_id IN (SELECT feed_id FROM feed_validity WHERE to_release = :reverted);
UPDATE feed SET
    ruling = 'held', reason = 'release ' || :reverted || ' was rolled back',
    decided_by = :who, decided_at = now()
WHERE feed_id IN (
    SELECT feed_id FROM feed_validity ours JOIN feed_validity live USING (feed_id)
    JOIN release r ON r.release_id = live.from_release
    -- A feed that a later rollback brought back is still this release's work.
    WHERE ours.from_release = :reverted AND live.to_release IS NULL
        AND (r.release_id = :reverted OR (r.release_id > :reverted AND r.run_id IS NULL))
);

-- name: revert_encoder
-- The `offline` encoder that a refit replaced, unless a later refit has replaced its successor.
DELETE FROM blob
WHERE key = 'encoder/offline' AND EXISTS (SELECT FROM blob WHERE key = 'encoder/replaced/' || :reverted);
UPDATE blob SET key = 'encoder/offline' WHERE key = 'encoder/replaced/' || :reverted;

-- name: propose_reverted_assignments
-- What the release replaced comes back, where nothing later has moved the name.
INSERT INTO proposed_assignment
SELECT
    was.name_id, was.category_id, was.source, was.confidence, was.is_outlier,
    was.mac_cluster, was.a2snmf_cluster, was.follows
FROM assignment was
JOIN assignment live ON live.name_id = was.name_id AND live.to_release IS NULL
JOIN assignment written ON written.name_id = was.name_id AND written.from_release = :reverted
WHERE was.to_release = :reverted
    AND (live.category_id, live.source) = (written.category_id, written.source);

-- Names that have since inherited from one of those go back with it.
WITH RECURSIVE heir AS (
    SELECT name_id, category_id FROM proposed_assignment
    UNION
    SELECT a.name_id, heir.category_id
    FROM assignment a JOIN heir ON a.follows = heir.name_id
    WHERE a.to_release IS NULL AND a.name_id NOT IN (SELECT name_id FROM proposed_assignment)
)
INSERT INTO proposed_assignment
SELECT
    name_id, heir.category_id, source, confidence, is_outlier, mac_cluster, a2snmf_cluster, follows
FROM heir JOIN assignment USING (name_id)
WHERE to_release IS NULL AND heir.category_id IS NOT NULL
    AND name_id NOT IN (SELECT name_id FROM proposed_assignment);

-- Names that have since joined a category it made go where most of that category goes back to.
INSERT INTO proposed_assignment
SELECT
    a.name_id, back.category_id, a.source, a.confidence, a.is_outlier,
    a.mac_cluster, a.a2snmf_cluster, a.follows
FROM assignment a
JOIN (
    SELECT live.category_id AS made, mode() WITHIN GROUP (ORDER BY p.category_id) AS category_id
    FROM proposed_assignment p
    JOIN assignment live ON live.name_id = p.name_id AND live.to_release IS NULL
    JOIN category_version c ON c.category_id = live.category_id AND c.from_release = :reverted
    WHERE NOT EXISTS (
        SELECT FROM category_version WHERE category_id = c.category_id AND to_release = :reverted
    )
    GROUP BY live.category_id
) back ON back.made = a.category_id
WHERE a.to_release IS NULL AND a.source <> 'person'
    AND NOT EXISTS (SELECT FROM proposed_assignment WHERE name_id = a.name_id);

-- name: reverted_categories
-- A label comes back unless a later release has changed it.
SELECT json_agg(v) FROM (
    SELECT was.* FROM category_version was
    JOIN category_version live ON live.category_id = was.category_id AND live.to_release IS NULL
    JOIN category_version written
        ON written.category_id = was.category_id AND written.from_release = :reverted
    WHERE was.to_release = :reverted AND (live.label, live.is_named) = (written.label, written.is_named)
) v;

-- name: revert_articles
-- Products go back where nothing later has moved them, with those that were since joined to them.
-- A product that came with the release keeps its article, in case its feed returns.
CREATE TEMP TABLE reverted_member ON COMMIT DROP AS
WITH RECURSIVE back AS (
    SELECT product_id, live.article_id AS made, was.article_id, was.partner_id, was.score, was.reason
    FROM article_member live
    LEFT JOIN (SELECT * FROM article_member WHERE to_release = :reverted) was USING (product_id)
    WHERE live.to_release IS NULL AND (product_id, live.article_id) IN (
        SELECT product_id, article_id FROM article_member WHERE from_release = :reverted
    ) AND (
        was.article_id IS NOT NULL OR NOT EXISTS (SELECT FROM feed_validity WHERE from_release = :reverted)
    ) AND NOT EXISTS (
        SELECT FROM standing_pair_verdict v JOIN decision USING (decision_id)
        WHERE live.product_id IN (v.product_id, v.other_id) AND release_id > :reverted
    )
    UNION
    SELECT m.product_id, made, back.article_id, m.partner_id, m.score, m.reason
    FROM back JOIN article_member m ON m.article_id = made AND m.partner_id = back.product_id
    WHERE m.to_release IS NULL AND m.from_release > :reverted AND made <> back.article_id
        AND NOT EXISTS (SELECT FROM article_member WHERE (product_id, from_release) = (m.product_id, :reverted))
        AND NOT EXISTS (SELECT FROM standing_pair_verdict v WHERE m.product_id IN (v.product_id, v.other_id))
)
SELECT * FROM back;
UPDATE article_member SET to_release = :release
WHERE to_release IS NULL AND product_id IN (SELECT product_id FROM reverted_member);
INSERT INTO article_member (product_id, article_id, partner_id, score, reason, from_release)
SELECT product_id, article_id, partner_id, score, reason, :release FROM reverted_member
WHERE article_id IS NOT NULL;
SELECT count(*) FROM reverted_member;
