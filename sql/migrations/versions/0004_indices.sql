-- Frozen months, links between products, and the stored index.

-- Lets the planner see how many feeds a month has.
CREATE STATISTICS feed_month ON (date_trunc('month', observed_on::timestamp)::date) FROM feed;

-- This table and the next are append-only: a row holds until its decision is undone.
CREATE TABLE month_freeze (
    decision_id integer PRIMARY KEY REFERENCES decision,
    month date NOT NULL CHECK (extract(day FROM month) = 1),
    release_id integer NOT NULL REFERENCES release
);

CREATE TABLE link (
    decision_id integer REFERENCES decision,
    old_product_id integer NOT NULL REFERENCES product,
    new_product_id integer REFERENCES product CHECK (new_product_id <> old_product_id),
    is_confirmed boolean NOT NULL,
    -- The new product's first month. The link is frozen with it.
    month date NOT NULL,
    PRIMARY KEY (new_product_id, old_product_id, decision_id)
);

-- A cache: a month's mean prices as Parquet, good for any release with the same feeds in it.
CREATE TABLE month_cache (month date PRIMARY KEY, digest text NOT NULL, data bytea NOT NULL);
ALTER TABLE month_cache ALTER data SET STORAGE EXTERNAL;

-- The rest is derived, and replaced whole at each refresh.
CREATE TABLE index_refresh (
    release_id integer NOT NULL REFERENCES release,
    settings jsonb NOT NULL,
    refreshed_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE UNIQUE INDEX ON index_refresh ((true));

CREATE TABLE index_value (
    grouped_by text,
    group_id text,
    method text,
    period date,
    group_label text NOT NULL,
    index double precision,
    matched integer NOT NULL,
    PRIMARY KEY (grouped_by, group_id, method, period)
);

CREATE TABLE index_mover (
    grouped_by text NOT NULL,
    group_id text NOT NULL,
    period date NOT NULL,
    listing_id integer NOT NULL,
    previous_price double precision NOT NULL,
    price double precision NOT NULL,
    currency text,
    unit text,
    contribution double precision NOT NULL,
    is_size_change boolean NOT NULL
);
CREATE INDEX ON index_mover (grouped_by, group_id, period);

CREATE TABLE link_suggestion (
    old_product_id integer NOT NULL UNIQUE,
    new_product_id integer PRIMARY KEY,
    score real NOT NULL,
    old_listing_id integer NOT NULL,
    new_listing_id integer NOT NULL,
    last_seen date NOT NULL,
    first_seen date NOT NULL,
    old_quantity double precision,
    new_quantity double precision,
    unit text,
    price_change double precision NOT NULL
);
