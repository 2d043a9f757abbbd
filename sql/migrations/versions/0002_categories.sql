-- Categories, and the names in them.

-- A cache: a name's cleaned text and its float16 vector. Unusable names have an empty text.
CREATE TABLE name_feature (
    encoder text COLLATE "C",
    name_id integer,
    cleaned text NOT NULL,
    vector bytea NOT NULL,
    PRIMARY KEY (name_id, encoder)
);

CREATE TABLE category (category_id integer PRIMARY KEY);

CREATE TABLE category_version (
    category_id integer REFERENCES category,
    label text NOT NULL,
    keywords text[] NOT NULL,
    examples text[] NOT NULL,
    parent_label text NOT NULL,
    -- A person chose the label.
    is_named boolean NOT NULL,
    from_release integer REFERENCES release,
    to_release integer REFERENCES release CHECK (to_release > from_release),
    PRIMARY KEY (category_id, from_release)
);
CREATE UNIQUE INDEX ON category_version (category_id) WHERE to_release IS NULL;

CREATE TABLE assignment (
    name_id integer NOT NULL,
    category_id integer,
    source text NOT NULL,
    confidence real CHECK (confidence BETWEEN 0 AND 1),
    is_outlier boolean NOT NULL,
    mac_cluster integer,
    a2snmf_cluster integer,
    -- The name whose category this one inherits, at a refit too.
    follows integer,
    from_release integer NOT NULL,
    to_release integer CHECK (to_release > from_release),
    PRIMARY KEY (name_id, from_release),
    CHECK ((category_id IS NULL) = (source = 'unusable'))
);
CREATE UNIQUE INDEX ON assignment (name_id) WHERE to_release IS NULL;
CREATE INDEX ON assignment (category_id) WHERE to_release IS NULL;

-- One row per release that changed categories or assignments.
CREATE TABLE model_version (
    release_id integer PRIMARY KEY REFERENCES release,
    encoder text NOT NULL,
    lexical_weight double precision NOT NULL
);

CREATE TABLE category_event (
    release_id integer REFERENCES release,
    category_id integer REFERENCES category,
    event text CHECK (event IN ('born', 'split from', 'merged into', 'retired')),
    other_category_id integer REFERENCES category,
    PRIMARY KEY (release_id, category_id, event)
);

-- Append-only. A decision stands until another names it in `undoes`.
CREATE TABLE decision (
    decision_id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    release_id integer NOT NULL UNIQUE REFERENCES release,
    kind text NOT NULL,
    summary text NOT NULL,
    detail jsonb NOT NULL,
    decided_by text NOT NULL,
    decided_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    undoes integer UNIQUE REFERENCES decision
);
