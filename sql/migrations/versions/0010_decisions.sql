-- What a decision takes away or leaves alone, and the search by SKU.

-- From this release on, a verdict on a category no longer reaches the name: a person took the name
-- out of the category, or left it out when coding the category again.
CREATE TABLE verdict_exit (
    name_id integer,
    verdict_id integer,
    release_id integer,
    PRIMARY KEY (name_id, verdict_id, release_id)
);
CREATE INDEX ON verdict_exit (release_id);

-- "Unsure" in an audit. It is no verdict, so the published code stands.
CREATE TABLE abstention (
    name_key uuid,
    decision_id integer REFERENCES decision,
    PRIMARY KEY (name_key, decision_id)
);

CREATE INDEX ON listing (left(lower(sku), 100)) WHERE sku IS NOT NULL;

-- Discarding a correction used to mark the versions that it had replaced as discarded too.
UPDATE feed SET ruling = 'replayed'
WHERE ruling = 'discarded' AND EXISTS (
    SELECT FROM feed later
    JOIN feed_validity came ON came.feed_id = later.feed_id
    JOIN feed_validity went ON went.feed_id = feed.feed_id AND went.to_release = came.from_release
    WHERE (later.lineage, later.retailer_id, later.observed_on)
        = (feed.lineage, feed.retailer_id, feed.observed_on)
        AND later.feed_id > feed.feed_id
);
