-- The CPI, and what it is made from.

-- A load replaces the weights of its years. One without years replaces all that came before it.
CREATE OR REPLACE VIEW standing_weight AS
WITH loads AS (
    SELECT year, max(decision_id) AS decision_id
    FROM weight JOIN standing_decision USING (decision_id)
    GROUP BY year
)
SELECT w.year, w.code, w.retailer, w.weight, w.decision_id, w.taxonomy_id
FROM weight w
JOIN loads ON loads.decision_id = w.decision_id AND loads.year IS NOT DISTINCT FROM w.year
WHERE w.decision_id >= (SELECT coalesce(max(decision_id), 0) FROM loads WHERE year IS NULL);

CREATE OR REPLACE VIEW standing_series AS
SELECT DISTINCT ON (code, period) code, period, index, decision_id, taxonomy_id
FROM series_value JOIN standing_decision USING (decision_id)
ORDER BY code, period, decision_id DESC;

-- The codes of any taxonomy that mean the same in the active one.
CREATE OR REPLACE VIEW unchanged_code AS
SELECT t.taxonomy_id, t.code
FROM taxon t JOIN active_taxon a ON a.code = t.code AND lower(a.title) = lower(t.title);

CREATE OR REPLACE VIEW pub.weight AS
SELECT year, code, retailer, weight, decision_id FROM standing_weight;

CREATE OR REPLACE VIEW pub.series AS
SELECT code, period, index, decision_id FROM standing_series;

CREATE OR REPLACE VIEW pub.publication AS
SELECT p.decision_id, p.first_month, p.last_month, p.settings, p.notes, d.decided_by, d.decided_at
FROM publication p JOIN standing_decision d USING (decision_id);

CREATE OR REPLACE VIEW pub.cpi AS
SELECT
    v.period, v.code, v.title, v.index, v.monthly_rate, v.annual_rate, v.contribution,
    v.weight_covered, v.monthly_contribution, v.weight, v.parent_code, v.level, v.matched,
    v.is_imputed, v.is_thin, v.is_published, v.regular_index, r.release_id
FROM cpi_value v CROSS JOIN cpi_refresh r;

CREATE OR REPLACE VIEW pub.cpi_mover AS
SELECT
    m.period, m.code, m.cause, coalesce(r.retailer, m.retailer) AS retailer,
    CASE WHEN g.title IS NULL THEN l.product_id END AS product_id, coalesce(g.title, n.name) AS name,
    m.previous_price, m.price, m.currency, m.unit, m.contribution, m.product_group_id
FROM cpi_mover m
LEFT JOIN product_group g USING (product_group_id)
LEFT JOIN listing l ON l.listing_id = m.listing_id
LEFT JOIN name n ON n.name_id = l.name_id
LEFT JOIN product p ON p.product_id = l.product_id
LEFT JOIN retailer r ON r.retailer_id = p.retailer_id
WHERE m.decision_id IS NULL OR m.decision_id IN (SELECT decision_id FROM pub.publication);

CREATE OR REPLACE VIEW pub.odd_price AS
WITH decided AS (
    SELECT
        k.month, k.product_id, k.listing_id, k.price, k.currency, k.unit, k.is_accepted, k.reason,
        k.decision_id, d.decided_by, d.decided_at
    FROM price_decision k JOIN standing_decision d USING (decision_id)
), found AS (
    SELECT
        o.month, o.product_id, o.listing_id, o.previous_price, o.price, o.currency, o.unit, o.effect,
        CASE WHEN o.decision_id IS NULL THEN 'waiting' ELSE 'set aside' END AS status,
        NULL AS reason, NULL::integer AS decision_id, NULL AS decided_by,
        NULL::timestamptz AS decided_at
    FROM odd_price o
    WHERE o.decision_id IN (SELECT decision_id FROM pub.publication) OR (
        o.decision_id IS NULL
        AND (o.month, o.product_id) NOT IN (SELECT month, product_id FROM decided)
    )
    UNION ALL
    SELECT
        month, product_id, listing_id, NULL, price, currency, unit, NULL,
        CASE WHEN is_accepted THEN 'accepted' ELSE 'excluded' END,
        reason, decision_id, decided_by, decided_at
    FROM decided
)
SELECT
    f.month, f.product_id, r.retailer, n.name, f.previous_price, f.price, f.currency, f.unit,
    f.effect, f.status, f.reason, f.decision_id, f.decided_by, f.decided_at
FROM found f
JOIN listing l ON l.listing_id = f.listing_id
JOIN name n ON n.name_id = l.name_id
JOIN product p ON p.product_id = f.product_id
JOIN retailer r ON r.retailer_id = p.retailer_id;
