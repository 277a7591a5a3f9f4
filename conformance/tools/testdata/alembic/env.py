"""The models that the last revision should match. libpq finds the server."""

import sqlalchemy as sa
from alembic import context
from sqlalchemy.dialects.postgresql import ARRAY, INET, JSONB

models = sa.MetaData()
sa.Table(
    "owners",
    models,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.String(80), nullable=False, unique=True, comment="As on the form"),
    sa.Column("joined", sa.DateTime(timezone=True), server_default=sa.func.now()),
    sa.Column("address", INET),
    sa.Column("notes", JSONB),
    sa.Column("phones", ARRAY(sa.Text)),
    sa.Index("owners_by_name", sa.func.lower(sa.column("name")), postgresql_where=sa.text("notes IS NULL")),
    comment="People",
)
sa.Table(
    "pets",
    models,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("owner_id", sa.ForeignKey("owners.id", ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("nickname", sa.Text),
    sa.Column("kind", sa.Enum("cat", "dog", name="kind")),
    sa.Column("weight", sa.Numeric(5, 2)),
    sa.Column("vaccinated", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.UniqueConstraint("owner_id", "nickname", name="one_nickname"),
    sa.CheckConstraint("weight > 0", name="has_weight"),
)

with sa.create_engine("postgresql+psycopg2://").connect() as connection:
    context.configure(connection=connection, target_metadata=models)
    with context.begin_transaction():
        context.run_migrations()
