-- Keeps the pages' summary tables current. A release works out anew the categories that it
-- touches. A decision on codes is spared that: a trigger moves the few counts that it changes.

CREATE OR REPLACE VIEW shop_day AS
SELECT
    retailer_id, observed_on, array_agg(feed_id) AS feeds,
    lag(observed_on) OVER shop AS day_before,
    lead(observed_on) OVER shop IS NULL AS is_latest
FROM feed JOIN feed_validity USING (feed_id)
WHERE to_release IS NULL AND rows_read > rows_rejected
GROUP BY retailer_id, observed_on
WINDOW shop AS (PARTITION BY retailer_id ORDER BY observed_on);

CREATE OR REPLACE FUNCTION summarise_categories(touched integer[]) RETURNS void LANGUAGE plpgsql
SET search_path = shelfsort SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    latest integer[] := ARRAY(SELECT unnest(feeds) FROM shop_day WHERE is_latest);
    days date[] := ARRAY(SELECT observed_on FROM shop_day WHERE is_latest);
BEGIN
    DELETE FROM category_summary WHERE category_id = ANY(touched);
    DELETE FROM code_summary WHERE category_id = ANY(touched);
    DELETE FROM price_summary WHERE category_id = ANY(touched);
    DELETE FROM cluster_summary WHERE category_id = ANY(touched);

    -- Not materialised, so that a plan that expects few rows looks them up by index.
    WITH member AS NOT MATERIALIZED (
        SELECT name_id, coalesce(category_id, 0) AS category_id, is_outlier, mac_cluster, a2snmf_cluster
        FROM assignment
        WHERE to_release IS NULL
            AND (category_id = ANY(touched) OR (category_id IS NULL AND 0 = ANY(touched)))
    ), current AS (
        SELECT category_id, l.listing_id
        FROM member JOIN listing l USING (name_id) JOIN product_state s USING (product_id)
        -- Given an equality, the planner would expect a single row.
        WHERE s.listing_id BETWEEN l.listing_id AND l.listing_id
    ), sizes AS (
        INSERT INTO category_summary
        SELECT category_id, coalesce(products, 0), names, doubtful
        FROM (
            SELECT category_id, count(*) AS names, count(*) FILTER (WHERE is_outlier) AS doubtful
            FROM member GROUP BY 1
        ) named
        LEFT JOIN (SELECT category_id, count(*) AS products FROM current GROUP BY 1) sold
            USING (category_id)
    ), codes AS (
        INSERT INTO code_summary
        SELECT category_id, coalesce(code, status), source, bool_or(code IS NOT NULL), count(*)
        FROM current JOIN live_code USING (listing_id)
        GROUP BY 1, 2, 3
    ), clusters AS (
        INSERT INTO cluster_summary
        SELECT method, cluster, category_id, count(*)
        FROM member, LATERAL (VALUES ('MAC', mac_cluster), ('A²SNMF', a2snmf_cluster)) m (method, cluster)
        WHERE category_id > 0 AND cluster IS NOT NULL
        GROUP BY 1, 2, 3
    )
    INSERT INTO price_summary
    SELECT
        -- Given a join to the few feeds, the planner may read all prices once for each.
        category_id, (SELECT retailer_id FROM feed WHERE feed_id = o.feed_id), currency, unit, count(*),
        percentile_cont(ARRAY[0.05, 0.25, 0.5, 0.75, 0.95])
            WITHIN GROUP (ORDER BY coalesce(unit_price, price)::float8)
    FROM live_observation o
    JOIN listing USING (listing_id)
    JOIN member USING (name_id)
    WHERE feed_id = ANY(latest) AND o.observed_on = ANY(days) AND price IS NOT NULL AND NOT EXISTS (
        SELECT FROM exclusion x
        WHERE x.feed_id = o.feed_id AND x.product_id = o.product_id AND x.to_release IS NULL
    )
    GROUP BY 1, 2, 3, 4;

    UPDATE category_summary s SET mac_share = mac / s.names, a2snmf_share = a2snmf / s.names
    FROM (
        SELECT
            category_id,
            max(names::real) FILTER (WHERE method = 'MAC') AS mac,
            max(names::real) FILTER (WHERE method <> 'MAC') AS a2snmf
        FROM cluster_summary WHERE category_id = ANY(touched) GROUP BY 1
    ) largest
    WHERE largest.category_id = s.category_id;
END $$;

CREATE OR REPLACE FUNCTION summarise_turnover() RETURNS void LANGUAGE plpgsql
SET search_path = shelfsort SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    DELETE FROM turnover;
    DELETE FROM turnover_product;
    -- Products are counted before they meet the days, of which there are more every night.
    WITH spans AS MATERIALIZED (
        SELECT retailer_id, first_seen, last_seen, count(*) AS products
        FROM product_state JOIN product USING (product_id)
        GROUP BY GROUPING SETS ((retailer_id, first_seen), (retailer_id, last_seen))
    )
    INSERT INTO turnover
    SELECT d.retailer_id, observed_on, coalesce(came.products, 0), coalesce(went.products, 0)
    FROM shop_day d
    LEFT JOIN spans came ON came.retailer_id = d.retailer_id AND came.first_seen = observed_on
    LEFT JOIN spans went ON went.retailer_id = d.retailer_id AND went.last_seen = day_before
    WHERE day_before IS NOT NULL;
    INSERT INTO turnover_product
    SELECT first_seen = observed_on, retailer_id, product_id
    FROM product_state JOIN product USING (product_id) JOIN shop_day USING (retailer_id)
    WHERE is_latest AND day_before IS NOT NULL
        AND (first_seen = observed_on OR last_seen = day_before);
END $$;

CREATE OR REPLACE FUNCTION summarise_everything() RETURNS void LANGUAGE plpgsql
SET search_path = shelfsort AS $$
BEGIN
    PERFORM summarise_categories(0 || ARRAY(SELECT category_id FROM category));
    PERFORM summarise_turnover();
END $$;

CREATE OR REPLACE FUNCTION summarise(latest integer) RETURNS void LANGUAGE plpgsql
SET search_path = shelfsort SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    shops integer[] := ARRAY(
        SELECT DISTINCT retailer_id FROM feed JOIN feed_validity USING (feed_id)
        WHERE latest IN (from_release, to_release)
    );
    touched integer[] := ARRAY(
        SELECT DISTINCT coalesce(category_id, 0) FROM assignment WHERE latest IN (from_release, to_release)
    );
BEGIN
    IF cardinality(shops) > 0 THEN
        touched := touched || ARRAY(
            SELECT DISTINCT coalesce(category_id, 0)
            FROM product JOIN listing USING (product_id) JOIN assignment USING (name_id)
            WHERE retailer_id = ANY(shops) AND to_release IS NULL
        );
        PERFORM summarise_turnover();
    END IF;
    IF cardinality(touched) > 0 THEN
        PERFORM summarise_categories(touched);
    END IF;
END $$;

-- A listing's code is inserted live, and later only closed.
CREATE OR REPLACE FUNCTION count_codes() RETURNS trigger LANGUAGE plpgsql
SET search_path = shelfsort AS $$
BEGIN
    INSERT INTO code_summary AS s
    SELECT
        category_id, coalesce(code, status), source, bool_or(code IS NOT NULL),
        sum(CASE WHEN to_release IS NULL THEN 1 WHEN TG_OP = 'UPDATE' THEN -1 ELSE 0 END)
    FROM changed
    -- The LIMIT keeps to index look-ups, whatever number of rows the cached plan was made for.
    CROSS JOIN LATERAL (
        SELECT coalesce(category_id, 0) AS category_id
        FROM listing JOIN product_state USING (product_id, listing_id) JOIN assignment a USING (name_id)
        WHERE listing_id = changed.listing_id AND a.to_release IS NULL
        LIMIT 1
    ) place
    GROUP BY 1, 2, 3
    ON CONFLICT (category_id, answer, source) DO UPDATE SET products = s.products + excluded.products;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER count_given AFTER INSERT ON listing_code
REFERENCING NEW TABLE AS changed EXECUTE FUNCTION count_codes();
CREATE OR REPLACE TRIGGER count_withdrawn AFTER UPDATE ON listing_code
REFERENCING NEW TABLE AS changed EXECUTE FUNCTION count_codes();

CREATE OR REPLACE FUNCTION count_words() RETURNS trigger LANGUAGE plpgsql
SET search_path = shelfsort AS $$
BEGIN
    INSERT INTO word_summary AS s
    SELECT unnest(array_append(tsvector_to_array(lexemes(words)), '')), count(*) FROM added GROUP BY 1
    ON CONFLICT (word) DO UPDATE SET listings = s.listings + excluded.listings;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER count_words AFTER INSERT ON listing_key
REFERENCING NEW TABLE AS added EXECUTE FUNCTION count_words();

-- For a database that was filled by an earlier version.
SELECT summarise_everything();
DELETE FROM word_summary;
INSERT INTO word_summary
SELECT unnest(array_append(tsvector_to_array(lexemes(words)), '')), count(*) FROM listing_key GROUP BY 1;
