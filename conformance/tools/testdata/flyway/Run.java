import org.flywaydb.core.Flyway;

/** Runs Flyway's commands on the database at a URL, as its command line does. */
class Run {
    public static void main(String[] args) {
        // Flyway refuses to clean any database unless it is told that it may.
        Flyway flyway = Flyway.configure().dataSource(args[0], "aurora", "").locations("filesystem:sql").cleanDisabled(false).load();
        for (int i = 1; i < args.length; i++) {
            switch (args[i]) {
                case "migrate" -> flyway.migrate();
                case "validate" -> flyway.validate();
                case "clean" -> flyway.clean();
                case "info" -> {
                    for (var migration : flyway.info().all()) {
                        System.out.println(migration.getDescription() + ": " + migration.getState());
                    }
                }
                default -> throw new IllegalArgumentException(args[i]);
            }
        }
    }
}
