-- name: days_to_judge
-- Each day with a pending feed, as it would be if that feed passed; and the good days as they are.
WITH shop AS (
    SELECT DISTINCT retailer_id FROM feed_status WHERE ruling = 'pending' AND status = 'pending'
), proposed AS (
    SELECT DISTINCT ON (lineage, retailer_id, observed_on) f.*
    FROM feed_status f JOIN shop USING (retailer_id)
    WHERE (status IN ('pending', 'published') AND ruling NOT IN ('discarded', 'replayed'))
        -- A held feed gets another chance as a part of the day: not if a person held it, nor if
        -- most of its products have come again in the new files.
        OR CASE WHEN status = 'held' AND decided_by IS NULL THEN 2 * (
            SELECT count(*) FROM observation
            WHERE feed_id = f.feed_id AND observed_on = f.observed_on AND product_id IN (
                SELECT product_id FROM observation JOIN feed USING (feed_id, observed_on)
                WHERE ruling = 'pending' AND retailer_id = f.retailer_id
                    AND observed_on = f.observed_on
            )
        ) < rows_read - rows_rejected - rows_duplicate END
    ORDER BY lineage, retailer_id, observed_on, feed_id DESC
)
SELECT
    retailer_id, observed_on, array_agg(feed_id ORDER BY feed_id) AS feed_ids,
    sum(rows_read) AS rows, sum(rows_rejected) AS rejected,
    sum(rows_without_price) AS without_price,
    true AS is_pending, bool_or(ruling = 'new normal') AS is_new_normal
FROM proposed
GROUP BY retailer_id, observed_on
HAVING bool_or(ruling = 'pending')
UNION ALL
SELECT
    retailer_id, observed_on, array_agg(feed_id ORDER BY feed_id),
    sum(rows_read), sum(rows_rejected), sum(rows_without_price),
    false, bool_or(ruling = 'new normal')
FROM wanted_feed JOIN shop USING (retailer_id)
GROUP BY retailer_id, observed_on
-- A day that was released as an exception does not set the standard for later ones.
HAVING NOT bool_or(ruling = 'released') AND sum(rows_read - rows_rejected) > 0;

-- name: prices_of_day
SELECT product_id, coalesce((price * 1000000)::bigint, 0), stores IS NOT NULL FROM observation
WHERE observed_on = :day AND feed_id = ANY(:feeds);

-- name: published_days_with_news
SELECT retailer_id, observed_on FROM feed WHERE ruling = 'pending'
INTERSECT
SELECT retailer_id, observed_on FROM feed JOIN feed_validity USING (feed_id) WHERE to_release IS NULL;

-- name: published_prices_at_stake
-- Of a shop's published prices on a day: how many these feeds would contradict, and how many
-- would go with the feeds that they correct.
WITH live AS (
    SELECT feed_id FROM feed JOIN feed_validity USING (feed_id)
    WHERE to_release IS NULL AND retailer_id = :shop AND observed_on = :day
), published AS (
    SELECT o.feed_id, o.product_id, o.price, o.currency, o.stores
    FROM observation o JOIN live USING (feed_id)
    WHERE observed_on = :day AND price IS NOT NULL AND NOT EXISTS (
        SELECT FROM exclusion x
        WHERE (x.feed_id, x.product_id) = (o.feed_id, o.product_id) AND to_release IS NULL
            -- A feed's stores count also where another feed's row stands for them.
            AND (is_conflict OR row_count >= coalesce(o.stores, 1))
    )
), proposed AS (
    SELECT feed_id, product_id, price, currency, stores, variant FROM observation
    WHERE observed_on = :day AND feed_id = ANY(:feeds) AND price IS NOT NULL
)
SELECT
    (
        SELECT count(DISTINCT product_id) FROM published was JOIN proposed new USING (product_id)
        WHERE was.feed_id = ANY(:feeds) AND new.feed_id NOT IN (SELECT feed_id FROM live) AND (
            was.currency <> new.currency OR CASE
                WHEN was.stores IS NULL OR new.stores IS NULL THEN was.price <> new.price
                ELSE EXISTS (
                    SELECT FROM store_price a JOIN store_price b USING (product_id, store)
                    WHERE (a.feed_id, b.feed_id) = (was.feed_id, new.feed_id)
                        AND a.product_id = was.product_id AND a.price <> b.price
                )
            END
        )
    ),
    (
        SELECT count(*) FROM (
            SELECT product_id FROM published WHERE feed_id <> ALL(:feeds)
            EXCEPT
            SELECT product_id FROM proposed GROUP BY product_id HAVING max(variant) = 1
        ) gone
    );

-- name: set_ruling
-- A correction keeps the precedence of what it corrects.
UPDATE feed SET ruling = :ruling, reason = :reason, judged_in = :run_id, precedence = CASE
    WHEN :contradicts THEN :run_id
    ELSE (
        SELECT coalesce(max(was.precedence), 0) FROM feed was JOIN feed_validity USING (feed_id)
        WHERE to_release IS NULL AND (was.lineage, was.retailer_id, was.observed_on)
            = (feed.lineage, feed.retailer_id, feed.observed_on)
    )
END
WHERE feed_id = ANY(:feeds) AND ruling IN ('pending', 'held');

-- name: warned_shops
SELECT retailer, array_agg(DISTINCT observed_on), (array_agg(reason ORDER BY observed_on))[1]
FROM feed JOIN retailer USING (retailer_id)
WHERE judged_in = :run_id AND ruling = 'passed' AND reason IS NOT NULL
GROUP BY retailer
ORDER BY retailer;

-- name: feeds_of_shop
SELECT feed_id, observed_on, status
FROM feed_status JOIN retailer USING (retailer_id)
WHERE folded = :folded AND status = ANY(:statuses)
    AND observed_on = coalesce(CAST(:day AS date), observed_on);

-- name: give_precedence
UPDATE feed f SET precedence = 1 + (
    SELECT max(precedence) FROM feed WHERE (retailer_id, observed_on) = (f.retailer_id, f.observed_on)
)
WHERE feed_id = ANY(:feeds);

-- name: decide_feeds
UPDATE feed SET ruling = :ruling, decided_by = :who, decided_at = now() WHERE feed_id = ANY(:feeds);
-- Otherwise withdrawing a published correction would bring back what it corrected. With this
-- ruling those versions stay superseded.
UPDATE feed SET ruling = 'replayed'
WHERE ruling <> 'discarded' AND feed_id <> ALL(:feeds) AND (lineage, retailer_id, observed_on) IN (
    SELECT lineage, retailer_id, observed_on FROM feed_status
    WHERE feed_id = ANY(:feeds) AND status = 'published'
);

-- name: judge_later_days_again
UPDATE feed SET ruling = 'pending'
WHERE feed_id IN (
    SELECT feed_id FROM feed_status JOIN retailer USING (retailer_id)
    WHERE folded = :folded AND status = 'held' AND decided_by IS NULL AND observed_on > :day
);
