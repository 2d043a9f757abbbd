-- name: next_file_to_validate
SELECT min(file_id) FROM file WHERE NOT is_validated;

-- name: ensure_retailer
INSERT INTO retailer (folded, retailer)
SELECT :folded, :retailer WHERE NOT EXISTS (SELECT FROM retailer WHERE folded = :folded);
SELECT retailer_id, identity, has_older_keys FROM retailer WHERE folded = :folded;

-- name: set_identity
UPDATE retailer SET identity = :identity WHERE retailer_id = :retailer_id;

-- name: create_staging
-- An offer is all of a row but its day and line. Offers are numbered in the file's order.
CREATE TEMP TABLE staged_offer (
    offer bigint PRIMARY KEY, retailer_id integer,
    key text, name text, sku text, url text, brand text, size text, retailer_category text,
    price numeric, currency text, quantity numeric, unit text, unit_price numeric,
    is_multibuy boolean, store text, is_averaged boolean, gtin text, regular_price numeric,
    code text, code_is_number boolean,
    listing_hash uuid GENERATED ALWAYS AS (md5(
        retailer_id::text || chr(31) || key || chr(31) || name || chr(31) || coalesce(sku, '')
        || chr(31) || coalesce(brand, '') || chr(31) || coalesce(size, '')
        || chr(31) || coalesce(retailer_category, '')
    )::uuid) STORED
) ON COMMIT DROP;
CREATE TEMP TABLE staged_total (
    retailer_id integer, observed_on date, hash_sum numeric, hash_count bigint
) ON COMMIT DROP;
-- Filled only for a file with stores, barcodes or codes.
CREATE TEMP TABLE staged_row (
    position bigint, line bigint, offer bigint, observed_on date
) ON COMMIT DROP;
CREATE TEMP VIEW staged AS SELECT * FROM staged_row JOIN staged_offer USING (offer);
CREATE TEMP TABLE staged_rejected (
    retailer_id integer, observed_on date, line bigint, reason text, raw jsonb
) ON COMMIT DROP;

-- name: record_row_check
INSERT INTO expectation_result (run_id, file_id, expectation, outcome, observed)
VALUES (
    :run_id, :file_id, :name, CASE WHEN :count = 0 THEN 'passed' ELSE 'rejected rows' END, :count
);

-- name: offer_hashes
SELECT hash_record_extended(
    ROW(listing_hash, price, currency, quantity, unit, unit_price, is_multibuy), 0
) # CASE
    -- A row without these hashes as it did before they were read.
    WHEN num_nonnulls(store, is_averaged, gtin, regular_price) = 0 THEN 0
    ELSE hash_record_extended(ROW(listing_hash, price, store, is_averaged, gtin, regular_price), 1)
END
FROM staged_offer WHERE offer >= :first ORDER BY offer;

-- name: add_feeds
ANALYZE staged_offer (offer, listing_hash, retailer_id), staged_row (offer, observed_on);
CREATE TEMP TABLE staged_feed ON COMMIT DROP AS
SELECT
    retailer_id, observed_on, sum(digest) AS digest, sum(total)::bigint AS rows_read,
    sum(rejected)::bigint AS rows_rejected, NULL::integer AS feed_id,
    :file_id AS lineage, bool_and(is_stray) AS is_stray
FROM (
    SELECT
        retailer_id, observed_on, hash_sum AS digest, hash_count AS total, 0 AS rejected,
        false AS is_stray
    FROM staged_total
    UNION ALL
    SELECT retailer_id, observed_on, hashtextextended(reason || raw::text, 0), 1, 1,
        reason = ANY(:stray_reasons)
    FROM staged_rejected
) parts
GROUP BY retailer_id, observed_on;

-- A replay speaks for the whole file: days that the new reading does not have are withdrawn.
UPDATE feed SET ruling = 'replayed'
FROM file earlier, file this
WHERE this.file_id = :file_id
    AND coalesce(earlier.replay_of, earlier.file_id) = this.replay_of
    AND feed.file_id = earlier.file_id
    AND feed.ruling <> 'discarded'
    AND NOT EXISTS (
        SELECT FROM staged_feed s
        WHERE (s.retailer_id, s.observed_on) = (feed.retailer_id, feed.observed_on)
    );

-- A file corrects the last one of its name, shop and day. But namesakes that come together, or lie
-- in two folders of the inbox, are parts of the day.
CREATE TEMP TABLE corrected_feed ON COMMIT DROP AS
SELECT DISTINCT ON (retailer_id, observed_on) last.*
FROM file this, LATERAL (
    SELECT DISTINCT ON (lineage, retailer_id, observed_on)
        feed.*, file.run_id, file.in_inbox, file.location,
        coalesce(file.replay_of, file.file_id) AS original_id,
        bool_or(file.location = this.location)
            OVER (PARTITION BY lineage, retailer_id, observed_on) AS is_own
    FROM feed JOIN file USING (file_id)
    WHERE file.name = this.name AND ruling <> 'replayed'
    ORDER BY lineage, retailer_id, observed_on, feed_id DESC
) last
WHERE this.file_id = :file_id AND (
    last.location = this.location
    OR (last.run_id <> this.run_id AND (last.is_own OR NOT (last.in_inbox AND this.in_inbox)))
)
ORDER BY retailer_id, observed_on, last.location = this.location DESC, is_own DESC, feed_id DESC;

UPDATE staged_feed s SET lineage = last.lineage
FROM corrected_feed last
WHERE (s.retailer_id, s.observed_on) = (last.retailer_id, last.observed_on);

-- An unchanged day is not stored again, so a file that grows every night costs only its new days.
-- Nor does a replay undo a correction or a discard.
DELETE FROM staged_feed s
USING file this, corrected_feed last
WHERE this.file_id = :file_id
    AND (s.retailer_id, s.observed_on) = (last.retailer_id, last.observed_on)
    AND (
        s.digest = last.digest
        OR last.original_id > this.replay_of
        OR (last.original_id = this.replay_of AND last.ruling = 'discarded')
    );

WITH added AS (
    INSERT INTO feed (
        file_id, retailer_id, observed_on, lineage, digest, rows_read, rows_rejected, ruling
    )
    SELECT
        :file_id, retailer_id, observed_on, lineage, digest, rows_read, rows_rejected,
        -- Rows rejected for their shop or date make no real day, so there is nothing to judge.
        CASE WHEN is_stray THEN 'passed' ELSE 'pending' END
    FROM staged_feed
    ORDER BY observed_on, retailer_id
    RETURNING feed_id, retailer_id, observed_on
)
UPDATE staged_feed s SET feed_id = added.feed_id
FROM added
WHERE (s.retailer_id, s.observed_on) = (added.retailer_id, added.observed_on);
ANALYZE staged_feed;

INSERT INTO rejected_row (feed_id, line, reason, raw)
SELECT s.feed_id, j.line, j.reason, j.raw
FROM staged_rejected j
JOIN staged_feed s
    ON (s.retailer_id, s.observed_on) = (j.retailer_id, j.observed_on);

-- name: add_listings
CREATE TEMP TABLE staged_listing ON COMMIT DROP AS
SELECT
    offer AS position, listing_hash, retailer_id, name, sku, url, brand, size, retailer_category,
    md5(name)::uuid AS name_hash, md5(retailer_id::text || chr(31) || key)::uuid AS product_hash
FROM staged_offer
JOIN (
    SELECT min(offer) AS offer FROM staged_offer s
    WHERE NOT EXISTS (SELECT FROM listing WHERE hash = s.listing_hash)
    GROUP BY listing_hash
) first USING (offer);
ANALYZE staged_listing (name_hash, product_hash);

INSERT INTO name (hash, name)
SELECT name_hash, name FROM (
    SELECT DISTINCT ON (name_hash) name_hash, name, position FROM staged_listing s
    WHERE NOT EXISTS (SELECT FROM name WHERE hash = s.name_hash)
    ORDER BY name_hash, position
) unseen
ORDER BY position;

INSERT INTO product (hash, retailer_id, url)
SELECT product_hash, retailer_id, url FROM (
    SELECT DISTINCT ON (product_hash) product_hash, retailer_id, url, position FROM staged_listing s
    WHERE NOT EXISTS (SELECT FROM product WHERE hash = s.product_hash)
    ORDER BY product_hash, position
) unseen
ORDER BY position;

INSERT INTO listing (hash, product_id, name_id, sku, brand, size, retailer_category)
SELECT s.listing_hash, p.product_id, n.name_id, s.sku, s.brand, s.size, s.retailer_category
FROM staged_listing s
JOIN product p ON p.hash = s.product_hash
JOIN name n ON n.hash = s.name_hash
ORDER BY s.position;

-- name: add_barcodes
UPDATE product p SET gtin = latest.gtin
FROM (
    SELECT DISTINCT ON (product_id) product_id, gtin
    FROM staged s JOIN listing l ON l.hash = s.listing_hash
    WHERE gtin IS NOT NULL
    ORDER BY product_id, observed_on DESC, position
) latest
WHERE p.product_id = latest.product_id AND p.gtin IS DISTINCT FROM latest.gtin;

-- name: add_store_prices
-- For the rows that have a store or are averaged. Each product gets one observation, and a store
-- that gives it two prices loses only its own.
CREATE TEMP TABLE staged_store ON COMMIT DROP AS
SELECT
    f.feed_id, l.product_id, l.listing_id, s.observed_on, s.position, s.line, s.name, s.sku,
    s.store, s.price, s.regular_price, s.currency, s.quantity, s.unit, s.is_multibuy,
    s.price IS NOT NULL AND coalesce(
        (is_averaged IS NULL AND min(price) OVER in_store < max(price) OVER in_store)
        OR min(currency) FILTER (WHERE price IS NOT NULL) OVER in_feed
            < max(currency) FILTER (WHERE price IS NOT NULL) OVER in_feed,
        false
    ) AS is_conflict,
    (is_averaged IS NULL OR price IS NULL) AND row_number() OVER in_store > 1 AS is_repeat
FROM staged s
JOIN staged_feed f USING (retailer_id, observed_on)
JOIN listing l ON l.hash = s.listing_hash
WHERE store IS NOT NULL OR is_averaged
WINDOW in_feed AS (PARTITION BY f.feed_id, l.product_id), in_store AS (
    PARTITION BY f.feed_id, l.product_id, store ORDER BY price IS NULL, position
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
);

INSERT INTO rejected_row (feed_id, line, reason, raw)
SELECT feed_id, line, 'the product has two prices on this day', jsonb_strip_nulls(
    jsonb_build_object('name', name, 'sku', sku, 'store', store, 'price', price, 'currency', currency)
)
FROM staged_store WHERE is_conflict;

INSERT INTO store_price (feed_id, product_id, line, store, price, regular_price)
SELECT feed_id, product_id, line, store, price, regular_price
FROM staged_store
WHERE price IS NOT NULL AND NOT (is_conflict OR is_repeat);

INSERT INTO observation (
    product_id, observed_on, feed_id, variant, listing_id, line, is_multibuy,
    price, currency, quantity, unit, unit_price, regular_price, stores
)
SELECT DISTINCT ON (feed_id, product_id)
    product_id, observed_on, feed_id, 1, listing_id, line, coalesce(mean.is_multibuy, false),
    mean.price, mean.currency, trim_scale(round(quantity, 9)), unit,
    trim_scale(round(mean.price / quantity, 6)), mean.regular_price, mean.stores
FROM staged_store o
JOIN (
    SELECT
        feed_id, product_id, nullif(count(price), 0) AS stores, bool_or(is_multibuy) AS is_multibuy,
        max(currency) FILTER (WHERE price IS NOT NULL) AS currency,
        mean_price(avg(ln(price::float8))) AS price,
        CASE WHEN count(regular_price) > 0
            THEN mean_price(avg(ln(coalesce(regular_price, price)::float8)))
        END AS regular_price
    FROM staged_store
    WHERE NOT (is_conflict OR is_repeat)
    GROUP BY feed_id, product_id
) mean USING (feed_id, product_id)
WHERE NOT (is_conflict OR is_repeat)
ORDER BY feed_id, product_id, o.price IS NULL, position;

UPDATE feed SET
    rows_rejected = rows_rejected + conflicts, rows_duplicate = repeats, rows_without_price = unpriced
FROM (
    SELECT
        feed_id, count(*) FILTER (WHERE is_conflict) AS conflicts,
        count(*) FILTER (WHERE is_repeat AND NOT is_conflict) AS repeats,
        count(*) FILTER (WHERE price IS NULL AND NOT is_repeat) AS unpriced
    FROM staged_store
    GROUP BY feed_id
) counted
WHERE feed.feed_id = counted.feed_id;

-- name: add_feed_codes
INSERT INTO feed_code
SELECT
    :file_id, retailer_id, observed_on, min(line), name, code, coalesce(bool_or(code_is_number), false)
FROM staged WHERE code IS NOT NULL
GROUP BY retailer_id, observed_on, name, code;

-- name: finish_file
UPDATE file SET is_validated = true WHERE file_id = :file_id;
SELECT
    coalesce(sum(rows_read), 0) AS rows,
    coalesce(sum(rows_rejected), 0) AS rejected,
    coalesce(sum(rows_duplicate), 0) AS duplicate,
    coalesce(sum(rows_without_price), 0) AS without_price
FROM feed WHERE file_id = :file_id;

-- name: set_file_aside
UPDATE file SET is_validated = true, problem = origin || ': ' || :problem WHERE file_id = :file_id;
