-- Prices as any release had them, and frozen months.

-- Spelt out, since the planner takes a test on an int4range to keep almost no rows.
CREATE OR REPLACE FUNCTION holds(from_release integer, to_release integer, release_id integer)
RETURNS boolean IMMUTABLE PARALLEL SAFE
RETURN from_release <= release_id AND (to_release IS NULL OR to_release > release_id);

CREATE OR REPLACE VIEW decision_span AS
SELECT d.decision_id, d.decided_by, d.decided_at, d.release_id AS from_release,
    undo.release_id AS to_release
FROM decision d
LEFT JOIN decision undo ON undo.undoes = d.decision_id;

CREATE OR REPLACE VIEW freeze_as_of AS
SELECT DISTINCT ON (r.release_id, f.month)
    r.release_id AS as_of, f.month, f.release_id, decision_id, d.decided_by, d.decided_at
FROM month_freeze f
JOIN decision_span d USING (decision_id)
JOIN release r ON holds(d.from_release, d.to_release, r.release_id)
ORDER BY r.release_id, f.month, decision_id DESC;

CREATE OR REPLACE VIEW pub.frozen_month AS
SELECT month, release_id, decision_id, decided_by, decided_at
FROM freeze_as_of
WHERE as_of = (SELECT max(release_id) FROM release);

-- The ways to read prices: a whole release, or one month from the release that an index reads.
CREATE OR REPLACE VIEW snapshot AS
SELECT release_id, NULL::date AS only_month, false AS is_frozen FROM release
UNION ALL
SELECT
    coalesce(frozen.release_id, (SELECT max(release_id) FROM release)),
    month,
    frozen.release_id IS NOT NULL
FROM (SELECT DISTINCT date_trunc('month', observed_on::timestamp)::date AS month FROM feed) months
LEFT JOIN pub.frozen_month frozen USING (month);

-- The month is the feed's, so that a filter on it picks feeds, and they pick rows by index.
CREATE OR REPLACE VIEW snapshot_observation AS
SELECT
    s.release_id, s.only_month, s.is_frozen, f.month, f.retailer_id,
    o.product_id, o.observed_on, o.feed_id, o.variant, o.listing_id, o.line, o.is_multibuy,
    coalesce(p.price, o.price) AS price, o.currency, o.quantity, o.unit,
    coalesce(trim_scale(round(p.price / o.quantity, 6)), o.unit_price) AS unit_price,
    coalesce(p.regular_price, o.regular_price) AS regular_price
FROM snapshot s
JOIN feed_validity v ON holds(v.from_release, v.to_release, s.release_id)
JOIN (
    SELECT feed_id, retailer_id, date_trunc('month', observed_on::timestamp)::date AS month FROM feed
) f ON f.feed_id = v.feed_id AND (s.only_month IS NULL OR s.only_month = f.month)
JOIN observation o ON o.feed_id = f.feed_id
LEFT JOIN pooled_price p ON p.feed_id = o.feed_id AND p.product_id = o.product_id
    AND holds(p.from_release, p.to_release, s.release_id)
WHERE o.price IS NOT NULL AND NOT EXISTS (
    SELECT FROM exclusion x
    WHERE x.feed_id = o.feed_id AND x.product_id = o.product_id
        AND holds(x.from_release, x.to_release, s.release_id)
);

CREATE OR REPLACE VIEW snapshot_price AS
SELECT
    o.release_id, o.only_month, o.is_frozen, o.month,
    o.observed_on, r.retailer, o.product_id, l.sku, n.name, o.price, o.currency, o.quantity,
    o.unit, o.unit_price, a.category_id, c.label AS category_label, k.code, o.is_multibuy,
    o.regular_price
FROM snapshot_observation o
JOIN retailer r USING (retailer_id)
JOIN listing l USING (listing_id)
JOIN name n USING (name_id)
LEFT JOIN assignment a
    ON a.name_id = l.name_id AND holds(a.from_release, a.to_release, o.release_id)
LEFT JOIN category_version c
    ON c.category_id = a.category_id AND holds(c.from_release, c.to_release, o.release_id)
LEFT JOIN listing_code k
    ON k.listing_id = l.listing_id AND holds(k.from_release, k.to_release, o.release_id);

CREATE OR REPLACE VIEW pub.price_as_of AS
SELECT
    release_id, observed_on, retailer, product_id, sku, name, price, currency, quantity, unit,
    unit_price, category_id, category_label, code, is_multibuy, regular_price
FROM snapshot_price
WHERE only_month IS NULL;

CREATE OR REPLACE VIEW pub.price_frozen AS
SELECT
    observed_on, retailer, product_id, sku, name, price, currency, quantity, unit,
    unit_price, category_id, category_label, code, is_multibuy, regular_price
FROM snapshot_price
WHERE is_frozen;

CREATE OR REPLACE VIEW pub.frozen_difference AS
SELECT
    date_trunc('month', observed_on::timestamp)::date AS month,
    observed_on,
    product_id,
    coalesce(live.retailer, frozen.retailer) AS retailer,
    coalesce(live.name, frozen.name) AS name,
    CASE
        WHEN frozen.price IS NULL THEN 'added'
        WHEN live.price IS NULL THEN 'removed'
        ELSE 'changed'
    END AS change,
    frozen.price AS frozen_price,
    live.price,
    frozen.unit_price AS frozen_unit_price,
    live.unit_price,
    frozen.category_id AS frozen_category_id,
    live.category_id,
    frozen.category_label AS frozen_category_label,
    live.category_label,
    frozen.code AS frozen_code,
    live.code
FROM pub.price_frozen frozen
FULL JOIN (
    SELECT * FROM pub.price
    WHERE date_trunc('month', observed_on::timestamp) IN (SELECT month FROM pub.frozen_month)
) live USING (observed_on, product_id)
WHERE ROW(frozen.*) IS DISTINCT FROM ROW(live.*);
