package tools

import (
	"fmt"
	"net"
	"testing"

	"aurora-sql/conformance/testbed"
)

func TestForeignDataWrapper(t *testing.T) {
	t.Parallel()
	postgres, server := testbed.StartPostgres(t).Connect(), testbed.StartProcess(t)
	server.SQL(`CREATE SCHEMA depot;
		CREATE TABLE depot.stock (id int PRIMARY KEY, item varchar(20) COLLATE "C" NOT NULL, count int CHECK (count >= 0));
		CREATE STREAM depot.moves (id int, change int);
		CREATE MATERIALIZED VIEW depot.net AS SELECT id, sum(change) FROM depot.moves GROUP BY id`)
	host, port, _ := net.SplitHostPort(server.Address)
	postgres.SQL(fmt.Sprintf(`CREATE EXTENSION postgres_fdw;
		CREATE SERVER aurora FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '%s', port '%s', dbname 'aurora');
		CREATE USER MAPPING FOR postgres SERVER aurora OPTIONS (user 'aurora');
		IMPORT FOREIGN SCHEMA depot FROM SERVER aurora INTO public`, host, port))
	const stock = "TABLE depot.stock ORDER BY id"

	postgres.Expect("INSERT INTO stock VALUES (1, 'bolt', 10), (2, 'nut', 20) RETURNING item", "bolt\nnut")
	postgres.SQL("INSERT INTO stock VALUES (1, 'again', 0) ON CONFLICT DO NOTHING")
	postgres.SQL(`COPY stock FROM PROGRAM 'echo 3,washer,30' (FORMAT csv)`)
	postgres.Refuse("INSERT INTO stock VALUES (1, 'again', 0)", "23505", "stock_pkey")
	server.Expect(stock, "1|bolt|10\n2|nut|20\n3|washer|30")

	postgres.Expect("UPDATE stock SET count = count + 1 WHERE id < 2 RETURNING count", "11")
	postgres.SQL("DELETE FROM stock WHERE item = 'nut'")
	postgres.Refuse("UPDATE stock SET count = -1", "23514", "stock_count_check")
	server.Expect(stock, "1|bolt|11\n3|washer|30")

	postgres.SQL("BEGIN; UPDATE stock SET count = 0 WHERE id = 1; SAVEPOINT s; DELETE FROM stock; ROLLBACK TO s; COMMIT")
	postgres.SQL("BEGIN; DELETE FROM stock; ROLLBACK")
	postgres.Expect("SELECT item, count FROM stock ORDER BY id FOR UPDATE", "bolt|0\nwasher|30")

	postgres.SQL("INSERT INTO moves (id, change) VALUES (1, 5), (1, -2)")
	postgres.Expect("TABLE net", "1|3")
	postgres.Expect("CREATE SCHEMA past; IMPORT FOREIGN SCHEMA history FROM SERVER aurora INTO past; SELECT change FROM past.moves ORDER BY 1", "-2\n5")
	postgres.SQL("UPDATE stock SET count = sum FROM net WHERE net.id = stock.id")
	server.Expect(stock, "1|bolt|3\n3|washer|30")

	// These cannot be sent whole, so the wrapper reads the rows and then changes each by its ctid.
	postgres.SQL("CREATE TABLE counted AS SELECT 3 AS id, 29 AS count")
	postgres.SQL("UPDATE stock SET count = counted.count FROM counted WHERE counted.id = stock.id")
	postgres.SQL("DELETE FROM stock WHERE id NOT IN (SELECT id FROM counted)")
	server.Expect(stock, "3|washer|29")

	postgres.SQL("ANALYZE stock; TRUNCATE stock")
	server.Expect(stock, "")
}
