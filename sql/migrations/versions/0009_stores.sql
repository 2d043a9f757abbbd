-- Stores, more of what a file says, and a record of what was not read.

ALTER TABLE observation
    ADD COLUMN regular_price numeric,
    -- How many rows of store_price the price is the geometric mean of. Null for a single price.
    ADD COLUMN stores integer;

-- Insert-only, like the observations that it details. No store: one of several prices to average.
CREATE TABLE store_price (
    feed_id integer NOT NULL,
    product_id integer NOT NULL,
    line bigint NOT NULL,
    store text,
    price numeric NOT NULL CHECK (price > 0),
    regular_price numeric
);
CREATE INDEX ON store_price (feed_id, product_id);

-- Where a product's stores come in several feeds, one feed's observation stands for all, with
-- these prices in place of its own.
CREATE TABLE pooled_price (
    feed_id integer,
    product_id integer,
    price numeric NOT NULL,
    regular_price numeric,
    from_release integer,
    to_release integer CHECK (to_release > from_release),
    PRIMARY KEY (feed_id, product_id, from_release)
);

-- Where two feeds give a product different prices, the higher precedence stands. A feed that is
-- held for changing published prices gets one, so releasing it replaces them.
ALTER TABLE feed ADD COLUMN precedence integer NOT NULL DEFAULT 0;

ALTER TABLE product ADD COLUMN gtin text;

-- The shops known so far keep their products' keys, which lack a size that only cells reveal.
ALTER TABLE retailer ADD COLUMN has_older_keys boolean NOT NULL DEFAULT true;
ALTER TABLE retailer ALTER has_older_keys SET DEFAULT false;

-- What the reader ignored or found contradicted.
ALTER TABLE file ADD COLUMN warnings text[] NOT NULL DEFAULT '{}';

-- The files that the latest look at the inbox, or at named paths, passed over.
CREATE TABLE skipped_file (
    origin text NOT NULL,
    is_named boolean NOT NULL,
    reason text NOT NULL
);
