"""Creates the tables."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, INET, JSONB

revision = "1"
down_revision = None


def upgrade():
    op.create_table(
        "owners",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String(40), unique=True),
        sa.Column("joined", sa.DateTime(timezone=True), server_default=sa.func.now()),
        sa.Column("address", INET),
        sa.Column("notes", JSONB),
        sa.Column("phones", ARRAY(sa.Text)),
        comment="People",
    )
    op.create_table(
        "pets",
        sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
        sa.Column("owner_id", sa.Integer, sa.ForeignKey("owners.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("name", sa.Text),
        sa.Column("kind", sa.Enum("cat", "dog", name="kind")),
        sa.Column("weight", sa.Text),
    )


def downgrade():
    op.drop_table("pets")
    op.drop_table("owners")
    sa.Enum(name="kind").drop(op.get_bind())
