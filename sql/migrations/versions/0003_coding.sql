-- Taxonomies, what people and the classifier say about products, and the codes that follow.

-- One row per load. The latest whose decision stands is active; the built-in one has no decision.
CREATE TABLE taxonomy (
    taxonomy_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    name text NOT NULL,
    decision_id integer UNIQUE REFERENCES decision
);

CREATE TABLE taxon (
    taxonomy_id integer REFERENCES taxonomy,
    code text,
    title text NOT NULL,
    parent_code text,
    level integer NOT NULL,
    is_service boolean NOT NULL,
    translations text[] NOT NULL,
    -- What the file says that the entry includes.
    notes text[] NOT NULL,
    PRIMARY KEY (taxonomy_id, code)
);

-- What another taxonomy's code is in this one. With several rows or none, a person must say.
CREATE TABLE code_mapping (
    taxonomy_id integer,
    from_taxonomy_id integer REFERENCES taxonomy,
    from_code text,
    code text,
    is_certain boolean NOT NULL,
    PRIMARY KEY (taxonomy_id, from_taxonomy_id, from_code, code),
    FOREIGN KEY (taxonomy_id, code) REFERENCES taxon
);

-- A listing's texts as decisions match them. They are folded in Python, as the C locale cannot.
CREATE TABLE listing_key (
    listing_id integer PRIMARY KEY,
    name_key uuid NOT NULL,
    words text NOT NULL,
    department text NOT NULL
);
CREATE INDEX ON listing_key (name_key);

-- Append-only: what a decision says about one product, name, rule or category.
CREATE TABLE verdict (
    verdict_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    decision_id integer NOT NULL REFERENCES decision,
    taxonomy_id integer NOT NULL,
    -- A code, 'out of scope' or 'unsure'.
    answer text NOT NULL,
    product_id integer,
    -- The name need not have been seen yet.
    name_key uuid,
    name text,
    -- A rule: LIKE patterns for listing_key.words, and optionally a department and a shop.
    included text[],
    excluded text[],
    department text,
    retailer_id integer,
    category_id integer,
    CHECK (num_nonnulls(product_id, name_key, included, category_id) = 1)
);
CREATE INDEX ON verdict (decision_id);
CREATE INDEX ON verdict (product_id) WHERE product_id IS NOT NULL;
CREATE INDEX ON verdict (name_key) WHERE name_key IS NOT NULL;
CREATE INDEX ON verdict (verdict_id) WHERE included IS NOT NULL;
CREATE INDEX ON verdict (category_id) WHERE category_id IS NOT NULL;

-- The names that a verdict on a category has reached. A refit cannot take it from them.
CREATE TABLE verdict_member (
    name_id integer,
    verdict_id integer,
    release_id integer,
    PRIMARY KEY (name_id, verdict_id, release_id)
);
CREATE INDEX ON verdict_member (verdict_id);
CREATE INDEX ON verdict_member (release_id);

-- One row per published learning step. The weights are in the blob 'classifier'.
CREATE TABLE classifier (
    classifier_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    run_id integer NOT NULL REFERENCES run,
    taxonomy_id integer NOT NULL REFERENCES taxonomy,
    -- Of all that it was trained from, but for the names.
    fingerprint text NOT NULL,
    names integer NOT NULL,
    labels integer NOT NULL,
    target_precision real NOT NULL,
    -- NULL: the decisions cannot show that precision yet.
    threshold real,
    held_out integer NOT NULL,
    held_out_accuracy real
);

-- The classifier's latest view of each name. It has no history, since no figure rests on it.
CREATE TABLE suggestion (
    name_id integer PRIMARY KEY,
    codes text[] NOT NULL,
    -- The best code, or 'out of scope'.
    answer text NOT NULL,
    margin real NOT NULL,
    is_confident boolean NOT NULL,
    -- The queue is read in rising order.
    position real NOT NULL,
    reason text NOT NULL
);
CREATE INDEX ON suggestion (position, name_id);

-- The classifier's published answers. Only a recode replaces one.
CREATE TABLE model_answer (
    name_id integer NOT NULL,
    taxonomy_id integer NOT NULL,
    answer text NOT NULL,
    from_release integer NOT NULL,
    to_release integer CHECK (to_release > from_release),
    PRIMARY KEY (name_id, from_release)
);
CREATE UNIQUE INDEX ON model_answer (name_id) WHERE to_release IS NULL;

-- Derived at each release from all of the above. A listing about which nothing is said has no row.
CREATE TABLE listing_code (
    listing_id integer NOT NULL,
    code text,
    source text NOT NULL CHECK (source IN ('person', 'rule', 'category', 'model')),
    status text NOT NULL CHECK (status IN ('coded', 'out of scope', 'unsure', 'to review')),
    decision_id integer,
    from_release integer NOT NULL,
    to_release integer CHECK (to_release > from_release),
    PRIMARY KEY (listing_id, from_release),
    CHECK ((code IS NOT NULL) = (status = 'coded'))
);
CREATE UNIQUE INDEX ON listing_code (listing_id) WHERE to_release IS NULL;
CREATE INDEX ON listing_code (listing_id) WHERE to_release IS NULL AND status = 'to review';
CREATE INDEX ON listing_code (code) WHERE to_release IS NULL AND source = 'person';

CREATE TABLE audit (
    audit_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    release_id integer NOT NULL REFERENCES release,
    taxonomy_id integer NOT NULL REFERENCES taxonomy,
    drawn_by text NOT NULL,
    drawn_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE audit_item (
    audit_id integer REFERENCES audit,
    position integer,
    listing_id integer NOT NULL,
    code text NOT NULL,
    source text NOT NULL,
    PRIMARY KEY (audit_id, position)
);
