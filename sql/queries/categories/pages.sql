-- name: catalogue_totals
SELECT * FROM (
    SELECT coalesce(sum(products), 0) AS products, count(*) FILTER (WHERE category_id > 0) AS categories
    FROM category_summary
) sizes, (
    SELECT
        coalesce(sum(products) FILTER (WHERE is_coded), 0) AS coded,
        coalesce(sum(products) FILTER (WHERE is_coded AND source = 'model'), 0) AS by_model
    FROM code_summary
) codes;

-- name: waiting_refits
SELECT run_id, airflow_run_id, started_at FROM run
WHERE status = 'awaiting approval' AND started_at > now() - interval '6 days'
ORDER BY run_id DESC
LIMIT 1;

-- name: new_categories
-- Those born with the latest feeds.
SELECT category_id, label, products, count(*) OVER () AS total
FROM category_event
JOIN category_version USING (category_id)
JOIN category_summary USING (category_id)
WHERE release_id = (SELECT max(from_release) FROM feed_validity) AND event = 'born'
    AND to_release IS NULL
ORDER BY products DESC, label
LIMIT 12;

-- name: list_categories
SELECT * FROM (
    SELECT
        category_id, label, parent_label, examples[1] AS example, products,
        doubtful_names::float8 / names AS doubtful, coalesce(coded, 0) AS coded
    FROM category_version
    JOIN category_summary USING (category_id)
    LEFT JOIN (
        SELECT category_id, sum(products) AS coded FROM code_summary WHERE is_coded GROUP BY 1
    ) codes USING (category_id)
    WHERE to_release IS NULL AND (
        :text IN ('', category_id::text)
        OR strpos(lower(concat_ws(' ', label, array_to_string(keywords, ' '))), lower(:text)) > 0
    )
) found
ORDER BY
    strpos(lower(label), lower(:text)) = 0,
    CASE :order
        WHEN 'doubtful' THEN doubtful
        WHEN 'uncoded' THEN products - coded
        WHEN 'newest' THEN category_id
        WHEN 'label' THEN -length(label)
    END DESC,
    products DESC, category_id
LIMIT :limit OFFSET :offset;

-- name: largest_tiles
SELECT category_id, label, parent_label, products
FROM category_version JOIN category_summary USING (category_id)
WHERE to_release IS NULL AND products > 0
ORDER BY products DESC, category_id
LIMIT :limit;

-- name: search_products
-- Those with this SKU, then those with these words. Unordered, so that the first matches are enough.
SELECT found.*
FROM (
    SELECT listing_id FROM listing WHERE left(lower(sku), 100) = left(lower(:sku), 100) AND sku IS NOT NULL
    UNION ALL
    SELECT listing_id FROM listing_key k
    WHERE lexemes(words) @@ CAST(:query AS tsquery)
        AND (SELECT lower(sku) FROM listing WHERE listing_id = k.listing_id) IS DISTINCT FROM lower(:sku)
    OFFSET 0
) k
CROSS JOIN LATERAL (
    SELECT product_id, retailer, sku, name, category_id, category_label, code
    FROM listing l
    JOIN product_state USING (product_id, listing_id)
    JOIN product USING (product_id)
    JOIN retailer USING (retailer_id)
    JOIN name USING (name_id)
    LEFT JOIN live_assignment USING (name_id)
    LEFT JOIN live_code USING (listing_id)
    WHERE l.listing_id = k.listing_id
    LIMIT 1
) found
LIMIT :limit OFFSET :offset;

-- name: category_page
-- A retired category keeps its page, since indices and bookmarks still lead there.
SELECT
    category_id, label, keywords, parent_label, to_release IS NULL AS is_live,
    products, names, doubtful_names
FROM category_version LEFT JOIN category_summary USING (category_id)
WHERE category_id = :id
ORDER BY from_release DESC
LIMIT 1;

-- name: names_of_category
SELECT name_id, name, confidence, is_outlier, sold.*
FROM (
    SELECT name_id, confidence, is_outlier FROM assignment a
    WHERE category_id = :id AND to_release IS NULL AND (
        :text = '' OR (SELECT strpos(lower(name), lower(:text)) > 0 FROM name WHERE name_id = a.name_id)
    )
    ORDER BY confidence DESC, name_id DESC
    LIMIT :limit OFFSET :offset
) listed
JOIN name USING (name_id)
CROSS JOIN LATERAL (
    SELECT
        min(product_id) AS product_id, sum(products) AS products,
        json_agg(json_build_array(answer, products) ORDER BY products DESC, answer) AS codes
    FROM (
        SELECT coalesce(code, status) AS answer, min(product_id) AS product_id,
            count(DISTINCT product_id) AS products
        FROM listing JOIN listing_key USING (listing_id) LEFT JOIN live_code USING (listing_id)
        WHERE name_id = listed.name_id
        GROUP BY 1
    ) by_code
) sold
ORDER BY confidence DESC, name_id DESC;

-- name: doubtful_names
SELECT name_id, name, confidence, (
    SELECT min(product_id) FROM listing JOIN listing_key USING (listing_id) WHERE name_id = a.name_id
) AS product_id
FROM (
    SELECT * FROM assignment WHERE category_id = :id AND to_release IS NULL AND is_outlier
    ORDER BY confidence, name_id
    LIMIT :limit
) a
JOIN name USING (name_id)
ORDER BY confidence, name_id;

-- name: codes_of_category
SELECT answer, title, sum(products) AS products
FROM code_summary LEFT JOIN active_taxon ON code = answer
WHERE category_id = :id AND products > 0
GROUP BY answer, title
ORDER BY 3 DESC, answer
LIMIT 6;

-- name: prices_of_category
SELECT retailer, currency, unit, products, percentiles
FROM price_summary JOIN retailer USING (retailer_id)
WHERE category_id = :id
ORDER BY products DESC, retailer;

-- name: history_of_category
SELECT h.*, published_at, decided_by, (
    SELECT label FROM category_version WHERE category_id = other_id ORDER BY from_release DESC LIMIT 1
) AS other_label
FROM (
    SELECT release_id, event, other_category_id AS other_id, NULL AS label FROM category_event
    WHERE category_id = :id
    UNION ALL
    SELECT release_id, CASE event WHEN 'merged into' THEN 'took in' ELSE 'split off' END, category_id, NULL
    FROM category_event WHERE other_category_id = :id
    UNION ALL
    SELECT from_release, 'renamed from', NULL, was FROM (
        SELECT *, lag(label) OVER (ORDER BY from_release) AS was FROM category_version
        WHERE category_id = :id
    ) versions
    WHERE was <> label
    UNION ALL
    SELECT release_id, 'coded as', NULL, answer FROM standing_verdict JOIN decision USING (decision_id)
    WHERE category_id = :id
) h
JOIN release USING (release_id)
LEFT JOIN decision USING (release_id)
ORDER BY release_id DESC, event DESC
LIMIT 8;

-- name: product_page
SELECT p.*, l.name_id, t.title AS suggested_title, c.decision_id, d.decided_by
FROM pub.product p
JOIN product_state USING (product_id)
JOIN listing l USING (listing_id)
LEFT JOIN active_taxon t ON t.code = p.suggested_code
LEFT JOIN live_code c USING (listing_id)
LEFT JOIN decision d USING (decision_id)
WHERE p.product_id = :id;

-- name: prices_of_product
SELECT observed_on, price::float8, currency, quantity::float8, unit, unit_price::float8
FROM live_observation o
WHERE product_id = :id AND price IS NOT NULL AND (
    SELECT true FROM exclusion WHERE feed_id = o.feed_id AND product_id = :id AND to_release IS NULL
) IS NULL
ORDER BY observed_on DESC
LIMIT :limit;

-- name: namesakes
SELECT DISTINCT product_id, retailer
FROM listing JOIN product_state USING (product_id, listing_id)
JOIN product USING (product_id) JOIN retailer USING (retailer_id)
WHERE name_id = :name_id AND product_id <> :id
ORDER BY retailer, product_id
LIMIT 12;

-- name: runs_that_clustered
-- The latest fit of every name comes first.
WITH fit AS (
    SELECT
        run_id, kind, airflow_run_id, started_at,
        settings ->> 'method' AS method, coalesce(settings ->> 'affinity', 'encoder') AS affinity,
        CASE
            WHEN EXISTS (
                SELECT FROM release made JOIN release back
                    ON back.run_id IS NULL AND starts_with(back.reason, 'release ' || made.release_id || ' rolled back')
                WHERE made.run_id = run.run_id
            ) THEN 'rolled back'
            WHEN EXISTS (SELECT FROM release WHERE run_id = run.run_id) THEN 'published'
            WHEN status = 'succeeded' THEN 'not published'
            ELSE status
        END AS status,
        (counts ->> 'methods_agree')::float8 AS agreement,
        (
            SELECT sum(key::integer * value::integer) FROM run_stage, jsonb_each_text(counts -> 'sizes')
            WHERE run_id = run.run_id AND stage = 'rref_subspaces'
        ) AS names,
        kind = 'refit' OR run_id = (
            SELECT run_id FROM release WHERE release_id = (SELECT min(release_id) FROM model_version)
        ) AS is_whole
    FROM run_stage JOIN run USING (run_id)
    WHERE counts ? 'methods_agree'
)
SELECT * FROM fit
ORDER BY run_id = (SELECT max(run_id) FROM fit WHERE is_whole AND status = 'published') DESC, run_id DESC
LIMIT :limit;

-- name: disputed_categories
-- Where the fewest names lie in one cluster of each method.
SELECT category_id, label, names, mac_share, a2snmf_share
FROM category_summary JOIN category_version USING (category_id)
WHERE to_release IS NULL AND names >= 10 AND least(mac_share, a2snmf_share) < 0.9
ORDER BY least(mac_share, a2snmf_share), category_id
LIMIT 10;
