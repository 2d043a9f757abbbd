-- Articles: one real thing, sold as a product in one or more shops.

-- Every published product has a live row. An article's id is never given to another.
CREATE TABLE article_member (
    product_id integer NOT NULL,
    article_id integer NOT NULL,
    -- The product that it was joined to, how surely, and why.
    partner_id integer,
    score real,
    reason text,
    from_release integer NOT NULL,
    to_release integer CHECK (to_release > from_release)
);
CREATE UNIQUE INDEX ON article_member (product_id) WHERE to_release IS NULL;
CREATE INDEX ON article_member (article_id);
CREATE INDEX ON article_member (from_release);
CREATE INDEX ON article_member (to_release) WHERE to_release IS NOT NULL;

-- Append-only: a person's word on two products. While it stands, no run moves either.
CREATE TABLE pair_verdict (
    decision_id integer NOT NULL REFERENCES decision,
    product_id integer NOT NULL,
    other_id integer NOT NULL,
    is_same boolean NOT NULL
);
CREATE INDEX ON pair_verdict (product_id);

-- A cache: what each product was like when it was last matched.
CREATE TABLE matched_product (
    product_id integer PRIMARY KEY,
    listing_id integer NOT NULL,
    gtin text,
    -- The hashes that its name is searched by, four bytes each. Null while there is one shop.
    keys bytea
);

CREATE TABLE doubtful_pair (
    product_id integer NOT NULL,
    other_id integer NOT NULL,
    score real NOT NULL,
    reason text NOT NULL
);
CREATE INDEX ON doubtful_pair (score DESC, product_id, other_id);

-- Derived from the release in price_level_refresh. Category 0 stands for all categories.
CREATE TABLE price_level (
    category_id integer NOT NULL,
    currency text,
    retailer_id integer NOT NULL,
    level double precision NOT NULL,
    articles integer NOT NULL
);
CREATE TABLE price_level_refresh (release_id integer NOT NULL);

ALTER TABLE listing_code
    DROP CONSTRAINT listing_code_source_check,
    ADD CHECK (source IN ('person', 'article', 'rule', 'category', 'model'));
