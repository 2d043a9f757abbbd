from shelfsort.store.schema import sql_beside

revision = "0012"
down_revision = "0014"
upgrade = sql_beside(__file__)
