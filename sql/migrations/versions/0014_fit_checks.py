from shelfsort.store.schema import sql_beside

revision = "0014"
down_revision = "0011"
upgrade = sql_beside(__file__)
