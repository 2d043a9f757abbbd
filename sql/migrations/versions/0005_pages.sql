-- What lets a page take the same time for any size of catalogue. All of it is derived, and
-- sql/views/60_summaries.sql keeps it current.

-- Category 0 stands for the names that have none.
CREATE TABLE category_summary (
    category_id integer PRIMARY KEY,
    products integer NOT NULL,
    names integer NOT NULL,
    doubtful_names integer NOT NULL,
    -- The share of its names that lie in the method's commonest cluster.
    mac_share real,
    a2snmf_share real
);

-- Products by code or other outcome. Those that are open have no row.
CREATE TABLE code_summary (
    category_id integer,
    answer text,
    source text,
    is_coded boolean NOT NULL,
    products integer NOT NULL,
    PRIMARY KEY (category_id, answer, source)
) WITH (fillfactor = 50);

-- The 5th, 25th, 50th, 75th and 95th percentiles of the prices on each shop's latest day.
CREATE TABLE price_summary (
    category_id integer NOT NULL,
    retailer_id integer NOT NULL,
    currency text,
    unit text,
    products integer NOT NULL,
    percentiles double precision[] NOT NULL
);
CREATE INDEX ON price_summary (category_id);

CREATE TABLE cluster_summary (
    method text,
    cluster integer,
    category_id integer,
    names integer NOT NULL,
    PRIMARY KEY (method, cluster, category_id)
);

-- A product is lost on its shop's first day after its last sighting.
CREATE TABLE turnover (
    retailer_id integer,
    observed_on date,
    new integer NOT NULL,
    lost integer NOT NULL,
    PRIMARY KEY (retailer_id, observed_on)
);

-- Those of each shop's latest day.
CREATE TABLE turnover_product (
    is_new boolean,
    retailer_id integer,
    product_id integer,
    PRIMARY KEY (is_new, retailer_id, product_id)
);

-- How many listings have each word of listing_key.words. The empty word counts them all.
CREATE TABLE word_summary (word text COLLATE "C" PRIMARY KEY, listings integer NOT NULL);

-- The words are folded and split already, so no text search parser is involved.
CREATE FUNCTION lexemes(words text) RETURNS tsvector LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_to_tsvector(array_remove(string_to_array(left(words, 400), ' '), ''));

CREATE INDEX ON listing_key USING gin (lexemes(words));
CREATE INDEX ON assignment (category_id, confidence, name_id) WHERE to_release IS NULL;
DROP INDEX assignment_category_id_idx;
CREATE INDEX ON index_value (grouped_by, method, period);
CREATE INDEX ON link_suggestion (score DESC, new_product_id);
CREATE INDEX ON decision (decided_by, decision_id);
CREATE INDEX ON exclusion (feed_id) INCLUDE (row_count) WHERE is_conflict AND to_release IS NULL;
CREATE INDEX ON expectation_result (retailer_id, observed_on);
CREATE INDEX ON expectation_result (file_id) WHERE outcome <> 'passed';
