-- Sets of feeds travel with their first and last day, so that only those months are read.

-- name: decision_applied
-- The decision that a release made or took back.
SELECT about.decision_id, about.kind, about.release_id
FROM decision d JOIN decision about ON about.decision_id = coalesce(d.undoes, d.decision_id)
WHERE d.release_id = :release;

-- name: summarise
SELECT summarise(:release);

-- name: feeds_to_publish
SELECT coalesce(array_agg(feed_id), '{}') AS feeds,
    min(observed_on) AS first_day, max(observed_on) AS last_day
FROM wanted_feeds(:published_before) w
WHERE NOT EXISTS (SELECT FROM feed_validity WHERE feed_id = w.feed_id AND to_release IS NULL);

-- name: feeds_have_changed
SELECT EXISTS (
    SELECT FROM wanted_feed w
    FULL JOIN (SELECT feed_id FROM feed_validity WHERE to_release IS NULL) v USING (feed_id)
    WHERE w.feed_id IS NULL OR v.feed_id IS NULL
);

-- name: feeds_to_withdraw
SELECT coalesce(array_agg(feed_id), '{}') AS feeds,
    min(observed_on) AS first_day, max(observed_on) AS last_day
FROM feed_validity v JOIN feed USING (feed_id)
WHERE to_release IS NULL
    AND NOT EXISTS (SELECT FROM wanted_feeds(:published_before) w WHERE w.feed_id = v.feed_id);

-- name: feeds_beside
-- The live feeds of the same shops and days as these.
SELECT coalesce(array_agg(feed_id), '{}') AS feeds,
    min(observed_on) AS first_day, max(observed_on) AS last_day
FROM feed_validity JOIN feed USING (feed_id)
WHERE to_release IS NULL AND (retailer_id, observed_on) IN (
    SELECT retailer_id, observed_on FROM feed WHERE feed_id = ANY(:feeds)
);

-- name: switch_feeds
UPDATE feed_validity SET to_release = :release WHERE feed_id = ANY(:withdrawn) AND to_release IS NULL;
INSERT INTO feed_validity (feed_id, from_release)
SELECT unnest(CAST(:added AS integer[])), :release;

-- name: revise_exclusions
-- Of a product's rows on a day, the first with a price stands, unless another has another price.
-- Feeds of lower precedence have no say, and the prices of different stores do not differ.
CREATE TEMP TABLE crowded_row ON COMMIT DROP AS
WITH seen AS NOT MATERIALIZED (
    SELECT * FROM observation
    WHERE feed_id = ANY(:feeds) AND observed_on BETWEEN :first_day AND :last_day
), crowded AS (
    SELECT product_id, observed_on FROM seen
    -- Only a day in several parts, or a feed's second price, can give a product two rows.
    WHERE feed_id IN (
        SELECT unnest(array_agg(feed_id)) FROM feed WHERE feed_id = ANY(:feeds)
        GROUP BY retailer_id, observed_on
        HAVING count(*) > 1
    ) OR feed_id IN (SELECT DISTINCT feed_id FROM seen WHERE variant > 1)
    GROUP BY product_id, observed_on
    HAVING count(*) > 1
)
SELECT
    feed_id, product_id, observed_on, price, currency, stores, precedence,
    price IS NOT NULL AND precedence = max(precedence) FILTER (WHERE price IS NOT NULL) OVER day AS has_say,
    coalesce(bool_and(stores IS NOT NULL) FILTER (WHERE price IS NOT NULL) OVER day, false) AS is_pooled
FROM crowded
JOIN seen USING (product_id, observed_on)
JOIN (SELECT feed_id, precedence FROM feed) f USING (feed_id)
WINDOW day AS (PARTITION BY product_id, observed_on);
ANALYZE crowded_row;

CREATE TEMP TABLE crowded_store ON COMMIT DROP AS
SELECT
    feed_id, product_id, observed_on, s.price, s.regular_price,
    store IS NULL OR feed_id = first_value(feed_id) OVER store AS stands,
    store IS NOT NULL AND precedence = first_value(precedence) OVER store
        AND feed_id <> first_value(feed_id) OVER store
        AND s.price <> first_value(s.price) OVER store AS differs
FROM crowded_row JOIN store_price s USING (feed_id, product_id)
WHERE is_pooled
WINDOW store AS (PARTITION BY product_id, observed_on, store ORDER BY precedence DESC, feed_id);

CREATE TEMP TABLE crowded_product ON COMMIT DROP AS
SELECT
    product_id, observed_on, first_feed, is_pooled, mean.price, mean.regular_price,
    coalesce(currencies_differ OR CASE WHEN is_pooled THEN mean.differs ELSE prices_differ END, false)
        AS prices_differ
FROM (
    SELECT
        product_id, observed_on, bool_or(is_pooled) AS is_pooled,
        min(price) FILTER (WHERE has_say) < max(price) FILTER (WHERE has_say) AS prices_differ,
        min(currency) FILTER (WHERE has_say) < max(currency) FILTER (WHERE has_say) AS currencies_differ,
        coalesce(min(feed_id) FILTER (WHERE has_say), min(feed_id)) AS first_feed
    FROM crowded_row
    GROUP BY product_id, observed_on
) products
LEFT JOIN (
    SELECT
        product_id, observed_on, bool_or(differs) AS differs,
        mean_price(avg(ln(price::float8)) FILTER (WHERE stands)) AS price,
        CASE WHEN count(regular_price) FILTER (WHERE stands) > 0
            THEN mean_price(avg(ln(coalesce(regular_price, price)::float8)) FILTER (WHERE stands))
        END AS regular_price
    FROM crowded_store
    GROUP BY product_id, observed_on
) mean USING (product_id, observed_on);

CREATE TEMP TABLE wanted_pool ON COMMIT DROP AS
SELECT first_feed AS feed_id, product_id, price, regular_price FROM crowded_product
WHERE is_pooled AND NOT prices_differ;
ANALYZE crowded_store, crowded_product, wanted_pool;
UPDATE pooled_price p SET to_release = :release
WHERE (feed_id = ANY(:feeds) OR feed_id = ANY(:withdrawn)) AND to_release IS NULL AND NOT EXISTS (
    SELECT FROM wanted_pool w
    WHERE (w.feed_id, w.product_id, w.price) = (p.feed_id, p.product_id, p.price)
        AND w.regular_price IS NOT DISTINCT FROM p.regular_price
);
INSERT INTO pooled_price (feed_id, product_id, price, regular_price, from_release)
SELECT *, :release FROM wanted_pool
EXCEPT
SELECT feed_id, product_id, price, regular_price, :release FROM pooled_price
WHERE feed_id = ANY(:feeds) AND to_release IS NULL;

-- The rows of stores that count in a pooled price are no repeats.
CREATE TEMP TABLE wanted_exclusion ON COMMIT DROP AS
SELECT
    feed_id, product_id, bool_or(prices_differ AND r.price IS NOT NULL) AS is_conflict,
    count(r.price) > 0 AS has_price,
    sum(coalesce(stores, 1) - CASE WHEN prices_differ THEN 0 ELSE coalesce(standing, 0) END) AS row_count
FROM crowded_product
JOIN crowded_row r USING (product_id, observed_on)
LEFT JOIN (
    SELECT feed_id, product_id, count(*) AS standing FROM crowded_store WHERE stands GROUP BY 1, 2
) pooled USING (feed_id, product_id)
GROUP BY feed_id, product_id
HAVING bool_or(prices_differ OR feed_id <> first_feed) OR count(*) > 1;
ANALYZE wanted_exclusion;

UPDATE exclusion x SET to_release = :release
WHERE (feed_id = ANY(:feeds) OR feed_id = ANY(:withdrawn)) AND to_release IS NULL AND NOT EXISTS (
    SELECT FROM wanted_exclusion w
    WHERE (w.feed_id, w.product_id, w.is_conflict, w.row_count)
        = (x.feed_id, x.product_id, x.is_conflict, x.row_count)
);
INSERT INTO exclusion (feed_id, product_id, is_conflict, has_price, row_count, from_release)
SELECT *, :release FROM wanted_exclusion
EXCEPT
SELECT feed_id, product_id, is_conflict, has_price, row_count, :release FROM exclusion
WHERE feed_id = ANY(:feeds) AND to_release IS NULL;
DROP TABLE crowded_row, crowded_store, crowded_product, wanted_pool;

-- name: extend_product_state
INSERT INTO product_state AS s (product_id, first_seen, last_seen, listing_id)
SELECT DISTINCT ON (product_id)
    product_id, min(min(observed_on)) OVER (PARTITION BY product_id), max(observed_on), listing_id
FROM observation
WHERE feed_id = ANY(:feeds) AND observed_on BETWEEN :first_day AND :last_day
GROUP BY product_id, listing_id
ORDER BY product_id, max(observed_on) DESC, listing_id DESC
ON CONFLICT (product_id) DO UPDATE SET
    first_seen = least(s.first_seen, excluded.first_seen),
    last_seen = greatest(s.last_seen, excluded.last_seen),
    listing_id = CASE
        WHEN (excluded.last_seen, excluded.listing_id) > (s.last_seen, s.listing_id)
        THEN excluded.listing_id ELSE s.listing_id
    END;

-- name: rebuild_product_state
CREATE TEMP TABLE stale_product ON COMMIT DROP AS
SELECT DISTINCT product_id FROM observation
WHERE feed_id = ANY(:feeds) AND observed_on BETWEEN :first_day AND :last_day;
ANALYZE stale_product;
DELETE FROM product_state WHERE product_id IN (SELECT product_id FROM stale_product);
INSERT INTO product_state (product_id, first_seen, last_seen, listing_id)
SELECT DISTINCT ON (product_id)
    product_id, min(min(observed_on)) OVER (PARTITION BY product_id), max(observed_on), listing_id
FROM live_observation JOIN stale_product USING (product_id)
GROUP BY product_id, listing_id
ORDER BY product_id, max(observed_on) DESC, listing_id DESC;

-- name: forget_unseen_names
-- Names that came only with withdrawn feeds, as from a misread file, should shape nothing more.
UPDATE assignment a SET to_release = :release
WHERE to_release IS NULL AND from_release < :release AND source <> 'person'
    AND name_id IN (
        SELECT name_id FROM observation JOIN listing USING (listing_id)
        WHERE feed_id = ANY(:feeds) AND observed_on BETWEEN :first_day AND :last_day
    )
    AND NOT EXISTS (
        SELECT FROM listing l JOIN live_observation o USING (product_id, listing_id)
        WHERE l.name_id = a.name_id
    );

-- name: revise_categories
CREATE TEMP TABLE proposed_category ON COMMIT DROP AS
SELECT category_id, label, keywords, examples, parent_label, section_label, coalesce(is_named, false)
FROM json_to_recordset(:rows) AS given (
    category_id integer, label text, keywords text[], examples text[], parent_label text,
    section_label text, is_named boolean
)
EXCEPT
SELECT category_id, label, keywords, examples, parent_label, section_label, is_named
FROM category_version WHERE to_release IS NULL;
-- A retired category comes back with any name that returns to it.
INSERT INTO proposed_category
SELECT DISTINCT ON (category_id) category_id, label, keywords, examples, parent_label, section_label, is_named
FROM category_version
WHERE category_id IN (
    SELECT category_id FROM proposed_assignment
    EXCEPT SELECT category_id FROM category_version WHERE to_release IS NULL
    EXCEPT SELECT category_id FROM proposed_category
)
ORDER BY category_id, from_release DESC;
INSERT INTO category SELECT category_id FROM proposed_category ON CONFLICT DO NOTHING;
UPDATE category_version SET to_release = :release
WHERE to_release IS NULL AND category_id IN (SELECT category_id FROM proposed_category);
INSERT INTO category_version (
    category_id, label, keywords, examples, parent_label, section_label, is_named, from_release
)
SELECT *, :release FROM proposed_category;

-- name: create_proposed_assignments
DROP TABLE IF EXISTS pg_temp.proposed_assignment, pg_temp.proposed_category;
CREATE TEMP TABLE proposed_assignment (
    name_id integer, category_id integer, source text, confidence real, is_outlier boolean,
    mac_cluster integer, a2snmf_cluster integer, follows integer
) ON COMMIT DROP;

-- name: revise_assignments
ANALYZE proposed_assignment;
DELETE FROM proposed_assignment p USING assignment a
WHERE a.name_id = p.name_id AND a.to_release IS NULL
    AND (a.category_id, a.source, a.confidence, a.is_outlier, a.mac_cluster, a.a2snmf_cluster)
    IS NOT DISTINCT FROM
    (p.category_id, p.source, p.confidence, p.is_outlier, p.mac_cluster, p.a2snmf_cluster);
UPDATE assignment SET to_release = :release
WHERE to_release IS NULL AND name_id IN (SELECT name_id FROM proposed_assignment);
INSERT INTO assignment (
    name_id, category_id, source, confidence, is_outlier, mac_cluster, a2snmf_cluster, follows,
    from_release
)
SELECT *, :release FROM proposed_assignment;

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

-- name: latest_release
SELECT coalesce(max(release_id), 0) FROM release;

-- name: new_release
INSERT INTO release (release_id, run_id, reason)
SELECT coalesce(max(release_id), 0) + 1, :run_id, :reason FROM release
RETURNING release_id;

-- name: summary
SELECT
    (SELECT max(release_id) FROM release) AS release_id,
    (SELECT max(published_at) FROM release) AS published_at,
    (SELECT count(*) FROM category_version WHERE to_release IS NULL) AS categories,
    count(*) AS products,
    min(first_seen) AS first_day,
    max(last_seen) AS last_day
FROM product_state;
