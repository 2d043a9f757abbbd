-- Runs, releases, and a row's way from a file to an observation.
-- A fact that can change holds for the releases [from_release, to_release); NULL means still live.

CREATE TABLE run (
    run_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    airflow_run_id text,
    status text NOT NULL DEFAULT 'running',
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    settings jsonb NOT NULL,
    error text,
    UNIQUE (kind, airflow_run_id)
);

CREATE TABLE run_stage (
    run_id integer REFERENCES run ON DELETE CASCADE,
    stage text,
    finished_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    seconds numeric NOT NULL,
    counts jsonb NOT NULL,
    PRIMARY KEY (run_id, stage)
);

CREATE TABLE release (
    release_id integer PRIMARY KEY,
    published_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    run_id integer REFERENCES run,
    reason text NOT NULL
);

-- Source files and what tasks hand to each other, so that workers share only the database.
CREATE TABLE blob (
    key text COLLATE "C",
    part integer,
    stored_at timestamptz NOT NULL DEFAULT now(),
    data bytea NOT NULL,
    PRIMARY KEY (key, part)
);
-- The parts are compressed already, or do not compress.
ALTER TABLE blob ALTER data SET STORAGE EXTERNAL;

CREATE TABLE retailer (
    retailer_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    folded text NOT NULL UNIQUE,
    retailer text NOT NULL,
    identity text CHECK (identity IN ('sku', 'url', 'name'))
);

CREATE TABLE file (
    file_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    run_id integer NOT NULL REFERENCES run,
    -- Covers the bytes and the shop, day and flags they were read with.
    fingerprint text NOT NULL,
    location text NOT NULL,
    name text NOT NULL,
    origin text NOT NULL,
    in_inbox boolean NOT NULL,
    modified double precision NOT NULL,
    flags jsonb NOT NULL,
    replay_of integer REFERENCES file,
    is_validated boolean NOT NULL DEFAULT false,
    -- Why validation had to set the file aside.
    problem text
);
CREATE INDEX ON file (fingerprint);

-- Lets a night skip the inbox's old files unread, and remembers those that could not be read.
CREATE TABLE inbox_entry (
    location text PRIMARY KEY,
    stamp text NOT NULL,
    problem text
);

-- One file's rows for one shop and day.
CREATE TABLE feed (
    feed_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    file_id integer NOT NULL REFERENCES file,
    retailer_id integer NOT NULL REFERENCES retailer,
    observed_on date NOT NULL,
    -- The file that first gave these rows. Of one series, shop and day, the latest feed stands.
    series integer NOT NULL REFERENCES file,
    digest numeric NOT NULL,
    rows_read integer NOT NULL,
    rows_rejected integer NOT NULL,
    rows_duplicate integer NOT NULL DEFAULT 0,
    rows_without_price integer NOT NULL DEFAULT 0,
    verdict text NOT NULL DEFAULT 'pending' CHECK (
        verdict IN ('pending', 'passed', 'held', 'released', 'new normal', 'discarded', 'replayed')
    ),
    reason text,
    judged_in integer REFERENCES run,
    decided_by text,
    decided_at timestamptz,
    UNIQUE (file_id, retailer_id, observed_on),
    CHECK (rows_rejected + rows_duplicate + rows_without_price <= rows_read)
);
CREATE INDEX ON feed (retailer_id, observed_on);

CREATE TABLE feed_validity (
    feed_id integer REFERENCES feed,
    from_release integer REFERENCES release,
    to_release integer REFERENCES release CHECK (to_release > from_release),
    PRIMARY KEY (feed_id, from_release)
);
CREATE UNIQUE INDEX ON feed_validity (feed_id) WHERE to_release IS NULL;

CREATE TABLE rejected_row (
    feed_id integer NOT NULL REFERENCES feed,
    line bigint NOT NULL,
    reason text NOT NULL,
    raw jsonb NOT NULL
);
CREATE INDEX ON rejected_row (feed_id);

CREATE TABLE expectation_result (
    run_id integer NOT NULL REFERENCES run,
    file_id integer REFERENCES file,
    retailer_id integer REFERENCES retailer,
    observed_on date,
    expectation text NOT NULL,
    outcome text NOT NULL CHECK (outcome IN ('passed', 'warned', 'rejected rows', 'held')),
    observed double precision,
    detail text
);
CREATE INDEX ON expectation_result (run_id);

-- Texts are found by their hash: a long one would not fit in an index.
CREATE TABLE name (
    name_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    hash uuid NOT NULL UNIQUE,
    name text NOT NULL
);

CREATE TABLE product (
    product_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    hash uuid NOT NULL UNIQUE,
    retailer_id integer NOT NULL,
    url text
);

-- One way in which a shop has described a product. The large tables from here on have no foreign
-- keys, which would double the time of a load; one statement of validation writes each of them.
CREATE TABLE listing (
    listing_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    hash uuid NOT NULL UNIQUE,
    product_id integer NOT NULL,
    name_id integer NOT NULL,
    sku text,
    brand text,
    size text,
    retailer_category text
);
CREATE INDEX ON listing (product_id);
CREATE INDEX ON listing (name_id);

-- Insert-only. A row counts while its feed is live and no exclusion covers it.
CREATE TABLE observation (
    product_id integer NOT NULL,
    observed_on date NOT NULL,
    feed_id integer NOT NULL,
    -- Numbers the different prices that one feed gave a product; past 1 they conflict.
    variant integer NOT NULL,
    listing_id integer NOT NULL,
    line bigint NOT NULL,
    is_multibuy boolean NOT NULL,
    price numeric CHECK (price > 0),
    currency text,
    quantity numeric,
    unit text CHECK (unit IN ('kg', 'l', 'item')),
    unit_price numeric,
    PRIMARY KEY (product_id, observed_on, feed_id, variant)
) PARTITION BY RANGE (observed_on);
CREATE INDEX ON observation (feed_id);

CREATE FUNCTION ensure_month(day date) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    first_day date := date_trunc('month', day);
    part text := 'observation_' || to_char(day, 'YYYY_MM');
BEGIN
    -- Attaching, unlike CREATE ... PARTITION OF, neither blocks readers nor waits for them.
    IF to_regclass(part) IS NULL THEN
        EXECUTE format('CREATE TABLE %I (LIKE observation INCLUDING ALL)', part);
        EXECUTE format(
            'ALTER TABLE observation ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
            part, first_day, (first_day + interval '1 month')::date
        );
    END IF;
END $$;

-- Keeps a feed's rows for a product out of pub.price: they repeat another feed's, or prices differ.
CREATE TABLE exclusion (
    feed_id integer NOT NULL,
    product_id integer NOT NULL,
    is_conflict boolean NOT NULL,
    has_price boolean NOT NULL,
    row_count integer NOT NULL,
    from_release integer NOT NULL,
    to_release integer CHECK (to_release > from_release),
    PRIMARY KEY (feed_id, product_id, from_release)
);

-- Derived from the live observations at each release, so that pub.product need not scan them.
CREATE TABLE product_state (
    product_id integer PRIMARY KEY,
    first_seen date NOT NULL,
    last_seen date NOT NULL,
    listing_id integer NOT NULL
) WITH (fillfactor = 50);

-- Roles belong to the whole server, so this one may exist already or be beyond our rights.
DO $$ BEGIN
    IF to_regrole('shelfsort_reader') IS NULL THEN
        CREATE ROLE shelfsort_reader;
    END IF;
    GRANT shelfsort_reader TO CURRENT_USER;
EXCEPTION WHEN insufficient_privilege OR unique_violation OR duplicate_object THEN
    NULL;
END $$;

CREATE SCHEMA pub;
