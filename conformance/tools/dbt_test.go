package tools

import (
	"encoding/json"
	"testing"

	"aurora-sql/conformance/testbed"
)

func TestDbt(t *testing.T) {
	dbt, w := fromPyPI(t, "dbt"), open(t, "../../examples/dbt")
	build := func(options ...string) {
		t.Helper()
		contains(t, w.run(dbt, append([]string{"build"}, options...)...), "PASS=18 WARN=0 ERROR=0 SKIP=0")
		w.expectRelations("bakery.daily_revenue", "bakery.last_sales", "bakery.price_history", "bakery.product_totals", "bakery.products",
			"bakery.sales_archive", "bakery.shop_totals", "bakery.shops", "bakery_staging.stg_products", "bakery_staging.stg_sales", "public.sales")
	}
	const (
		products = "SELECT name, quantity, revenue FROM bakery.product_totals ORDER BY product_id"
		archive  = "SELECT sale_id, amount FROM bakery.sales_archive ORDER BY 1"
		daily    = "TABLE bakery.daily_revenue ORDER BY 1, 2"
		last     = "SELECT shop_id, sale_id FROM bakery.last_sales ORDER BY 1"
		shops    = "TABLE bakery.shop_totals ORDER BY 1"
		prices   = "SELECT price_cents, dbt_valid_to IS NULL FROM bakery.price_history WHERE product_id = 1 ORDER BY dbt_valid_from"
		indexes  = "SELECT substring(indexdef FROM 'USING.*') FROM pg_indexes WHERE tablename = 'shop_totals'"
	)

	w.SQL(w.read("sales.sql"))
	build()
	w.Expect(products, "Rye loaf|3|13.50\nCroissant|6|10.80\nPlum cake|1|12.00")
	w.Expect(archive, "1|9.00\n2|10.80\n3|4.50\n4|12.00")
	w.Expect(daily, "2030-01-01|1|19.80\n2030-01-01|2|16.50")
	w.Expect(last, "1|2\n2|4")
	w.Expect(shops, "1|2|8\n2|2|2")
	w.Expect(prices, "450|t")
	w.Expect(indexes, "USING btree (shop_id)")

	// Only the materialized view follows the stream between runs.
	w.SQL("INSERT INTO sales VALUES (5, 1, 1, 1, '2030-01-01 16:00+00'), (6, 1, 2, 10, '2030-01-02 07:00+00')")
	w.Expect(shops, "1|4|19\n2|2|2")
	w.Expect(last, "1|2\n2|4")

	// The second run also meets a new price, and a model with another column. It leaves the materialized view running.
	w.edit("seeds/products.csv", "450", "500")
	w.edit("models/marts/sales_archive.sql", "quantity, amount", "day, amount")
	view := w.SQL("SELECT 'bakery.shop_totals'::regclass::oid")
	build()
	w.Expect("SELECT 'bakery.shop_totals'::regclass::oid", view)
	w.Expect(products, "Rye loaf|4|20.00\nCroissant|16|28.80\nPlum cake|1|12.00")
	w.Expect(archive, "1|9.00\n2|10.80\n3|4.50\n4|12.00\n5|5.00\n6|18.00")
	w.Expect("SELECT count(day) FROM bakery.sales_archive", "2")
	w.Refuse("SELECT quantity FROM bakery.sales_archive", "42703", "quantity")
	w.Expect(daily, "2030-01-01|1|25.80\n2030-01-01|2|17.00\n2030-01-02|1|18.00")
	w.Expect(last, "1|6\n2|4")
	w.Expect(prices, "450|f\n500|t")
	w.Expect(indexes, "USING btree (shop_id)")

	w.edit("models/marts/shop_totals.sql", "['shop_id']", "['items']")
	w.run(dbt, "run", "--select", "shop_totals")
	w.Expect(indexes, "USING btree (items)")

	w.Restart()
	build("--full-refresh")
	w.Expect(archive, "1|10.00\n2|10.80\n3|5.00\n4|12.00\n5|5.00\n6|18.00")
	w.Expect(daily, "2030-01-01|1|25.80\n2030-01-01|2|17.00\n2030-01-02|1|18.00")
	w.Expect(last, "1|6\n2|4")
	w.Expect(prices, "450|f\n500|t")
	w.Expect(indexes, "USING btree (items)")
	w.SQL("INSERT INTO sales VALUES (7, 2, 3, 3, '2030-01-02 08:00+00')")
	w.Expect(shops, "1|4|19\n2|3|5")

	w.run(dbt, "docs", "generate")
	expectCatalog(t, w.read("target/catalog.json"))
}

// expectCatalog checks what dbt has read from the system catalogs.
func expectCatalog(t *testing.T, text string) {
	t.Helper()
	type description struct{ Type, Comment string }
	var catalog struct {
		Nodes, Sources map[string]struct {
			Metadata description
			Columns  map[string]description
		}
	}
	testbed.Check(t, json.Unmarshal([]byte(text), &catalog))
	table, view := catalog.Nodes["model.bakery.product_totals"], catalog.Nodes["model.bakery.shop_totals"]
	for want, got := range map[description]description{
		{"BASE TABLE", "What each product has sold, as of the last run."}:    table.Metadata,
		{"numeric(12,2)", "At today's prices."}:                              table.Columns["revenue"],
		{"MATERIALIZED VIEW", "What each shop has sold, up to this moment."}: view.Metadata,
		{"VIEW", ""}:    catalog.Nodes["model.bakery.stg_sales"].Metadata,
		{"bigint", ""}:  catalog.Sources["source.bakery.live.sales"].Columns["sale_id"],
		{"integer", ""}: catalog.Sources["source.bakery.history.sales"].Columns["quantity"],
	} {
		if got != want {
			t.Errorf("the catalog has %q, want %q", got, want)
		}
	}
}
