// Writes rows, reads a result that never ends, and stops.
//
//   java -cp /usr/share/java/postgresql.jar Follow.java
import java.sql.*;
import java.util.*;

public class Follow {
    public static void main(String[] args) throws SQLException {
        String port = System.getenv().getOrDefault("PGPORT", "5454");
        try (Connection db = DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + port + "/aurora?user=aurora")) {
            db.createStatement().execute("CREATE STREAM IF NOT EXISTS temps (sensor text, temp float8)");
            try (PreparedStatement insert = db.prepareStatement("INSERT INTO temps VALUES (?, ?)")) {
                for (var reading : List.of(Map.entry("attic", 20.5), Map.entry("cellar", 11.5), Map.entry("attic", 21.5))) {
                    insert.setString(1, reading.getKey());
                    insert.setDouble(2, reading.getValue());
                    insert.addBatch();
                }
                insert.executeBatch();
            }

            // The driver hands over rows before the end only with a fetch size, inside a transaction.
            // The setting lets a batch be short, so that rows need not wait for 99 others.
            db.createStatement().execute("SET aurora.fetch_timeout = 0");
            db.setAutoCommit(false);
            try (PreparedStatement query = db.prepareStatement("SELECT sensor, temp FROM temps WHERE temp > ? SINCE BEGINNING")) {
                query.setDouble(1, 15);
                query.setFetchSize(100);
                ResultSet rows = query.executeQuery();
                for (int seen = 0; seen < 2 && rows.next(); seen++) {
                    System.out.println(rows.getString("sensor") + " " + rows.getDouble("temp"));
                }
            }
            db.setAutoCommit(true);
            db.createStatement().execute("DROP STREAM temps");
        }
    }
}
