-- name: live_categories
SELECT category_id, label, keywords, examples, parent_label, is_named
FROM category_version WHERE to_release IS NULL;

-- name: products_by_name
SELECT name_id, count(*) FROM product_state JOIN listing USING (listing_id) GROUP BY name_id;

-- name: waiting_run
SELECT max(run_id) FROM run WHERE kind = :kind AND status = 'awaiting approval';

-- name: lapse_waiting_runs
UPDATE run SET status = 'not published' WHERE kind = :kind AND status = 'awaiting approval';

-- name: release_of_run
SELECT max(release_id) FROM release WHERE run_id = :run_id;

-- name: is_overtaken
SELECT EXISTS (
    SELECT FROM release JOIN run USING (run_id)
    WHERE kind = 'refit' AND published_at > (SELECT started_at FROM run WHERE run_id = :run_id)
);

-- name: retire_empty_categories
UPDATE category_version c SET to_release = :release
WHERE to_release IS NULL AND from_release < :release AND NOT EXISTS (
    SELECT FROM assignment WHERE category_id = c.category_id AND to_release IS NULL
);

-- name: note_model_change
-- Tells runs in progress that their proposals are out of date.
INSERT INTO model_version (release_id, encoder, lexical_weight)
SELECT :release, encoder, lexical_weight FROM model_version
WHERE EXISTS (SELECT FROM assignment WHERE :release IN (from_release, to_release))
    OR EXISTS (SELECT FROM category_version WHERE :release IN (from_release, to_release))
ORDER BY release_id DESC
LIMIT 1
ON CONFLICT DO NOTHING;

-- name: find_release
SELECT release_id, reason FROM release
WHERE release_id = coalesce(CAST(:release AS bigint), (SELECT max(release_id) FROM release));

-- name: revert_feed_verdicts
UPDATE feed SET verdict = 'released', decided_by = :who, decided_at = now()
WHERE verdict IN ('discarded', 'replayed', 'held')
    AND feed_id IN (SELECT feed_id FROM feed_validity WHERE to_release = :reverted);
UPDATE feed SET
    verdict = 'held', reason = 'release ' || :reverted || ' was rolled back',
    decided_by = :who, decided_at = now()
WHERE feed_id IN (
    SELECT feed_id FROM feed_validity WHERE from_release = :reverted AND to_release IS NULL
);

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

-- name: propose_returning_names
INSERT INTO proposed_assignment
SELECT name_id, category_id, source, confidence, is_outlier, mac_cluster, a2snmf_cluster, follows
FROM lapsed_assignment a
WHERE (can_resume OR :published_before) AND EXISTS (
    SELECT FROM listing l JOIN observation o USING (product_id, listing_id)
    WHERE l.name_id = a.name_id AND feed_id = ANY(:feeds)
        AND observed_on BETWEEN :first_day AND :last_day
);

-- name: record_births_and_retirements
INSERT INTO category_event (release_id, event, category_id)
SELECT :release, CASE WHEN bool_or(from_release = :release) THEN 'born' ELSE 'retired' END, category_id
FROM category_version
WHERE :release IN (from_release, to_release)
GROUP BY category_id
HAVING count(*) = 1
ON CONFLICT DO NOTHING;

-- name: find_names
-- A name as typed, or failing that, the names that contain it in any letter case.
WITH assigned AS NOT MATERIALIZED (
    SELECT name_id, name FROM name JOIN assignment USING (name_id) WHERE to_release IS NULL
), exact AS (
    SELECT name_id, name FROM assigned WHERE name_id = (SELECT name_id FROM name WHERE hash = md5(:name)::uuid)
)
SELECT * FROM exact
UNION ALL (
    SELECT * FROM assigned
    WHERE NOT EXISTS (SELECT FROM exact) AND strpos(lower(name), lower(:name)) > 0
    ORDER BY length(name), name
    LIMIT 6
);

-- name: name_history
SELECT
    a.from_release, r.published_at, r.reason, a.category_id, c.label, a.source, leader.name AS follows,
    a.confidence, a.is_outlier, a.mac_cluster, a.a2snmf_cluster
FROM assignment a
JOIN release r ON r.release_id = a.from_release
LEFT JOIN name leader ON leader.name_id = a.follows
LEFT JOIN category_version c ON c.category_id = a.category_id
    AND c.from_release <= a.from_release AND (c.to_release IS NULL OR c.to_release > a.from_release)
WHERE a.name_id = :name_id
ORDER BY a.from_release;
