package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Key;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvImportTest extends CliTestBase {
  private static final String CLEAN =
      "id,name,total,paid,day\n1,Zoë,1200.5,true,2024-03-14\n2,Bob,3,false,2024-03-02\n";
  private static final List<Entity> ORDERS =
      List.of(order(1, "Zoë", 1200.5, true, "14"), order(2, "Bob", 3, false, "02"));

  private static Entity order(long id, String name, double total, boolean paid, String day) {
    return Entity.builder(Key.of("T", id))
        .set("id", id)
        .set("name", name)
        .set("total", total)
        .set("paid", paid)
        .set("day", Instant.parse("2024-03-" + day + "T00:00:00Z"))
        .build();
  }

  static Stream<String> spellings() {
    return Stream.of(
        CLEAN,
        "\uFEFF" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(',', '\t'),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,,,,\n"),
        CLEAN.replace("true", "TRUE").replace("false", "False"),
        CLEAN.replace("1200.5", "\"1,200.5\""),
        CLEAN.replace(',', ';').replace("1200.5", "1.200,5"),
        "sep=|\n" + CLEAN.replace(',', '|'),
        "Orders for March,,,,\n" + CLEAN,
        "Orders\nExported,2024-04-01\n\n" + CLEAN,
        "# exported, by hand\n" + CLEAN,
        CLEAN.replaceAll("2024-03-(..)", "$1/03/2024"),
        CLEAN.replaceAll("2024-03-(..)", "3/$1/2024 12:00 AM"),
        CLEAN.replaceAll("2024-03-(..)", "$1.03.2024"),
        CLEAN.replaceAll("2024-03-(..)", "$1 Mar 2024"),
        CLEAN.replaceAll("2024-03-(..)", "2024-03-$1 01:00:00+0100"));
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void aFileAsPeopleSaveItReadsLikeACleanOne(String text) {
    cli.load("T.csv", text, "--key", "ID").succeeded();
    assertThat(cli.all("T")).isEqualTo(ORDERS);
  }

  @Test
  void anEncodingComesFromTheMarkOrTheOption() {
    String latin = cli.file("T.csv", CLEAN.getBytes(ISO_8859_1));
    cli.run("import", latin).failed(Exit.BAD_INPUT, "is not UTF-8", "--encoding");
    cli.out("import", latin, "--key", "id", "--encoding", "windows-1252");
    cli.out("import", cli.file("T.txt", CLEAN.getBytes(UTF_16)), "--key", "id");
    assertThat(cli.all("T")).isEqualTo(ORDERS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "00123",
        "12345678901234567890",
        "0.12345678901234567890123",
        "+4712345678",
        "12E3",
        "1e-999",
        "N/A",
        "-0",
        "2024-01-01T00:00:00.123456789Z"
      })
  void aColumnStaysTextIfAnyValueWouldChange(String value) {
    cli.load("T.csv", "a,b\n7,x\n" + value + ",y\n").succeeded();
    assertThat(cli.column("T", "a")).containsExactly("7", value);
  }

  @Test
  void aLargeWholeNumberIsNotRoundedForTheSakeOfAFraction() {
    cli.load("T.csv", "a,b\n9007199254740993,9007199254740993\n0.5,1\n").succeeded();
    assertThat(cli.column("T", "a")).containsExactly("9007199254740993", "0.5");
    assertThat(cli.column("T", "b")).containsExactly(9007199254740993L, 1L);
  }

  @Test
  void aStrayCellIsNamedAndCanBeDeclaredMissing() {
    String text = "id,n\n1,5\n2,N/A\n3,\n4,6\n";
    assertThat(cli.load("T.csv", text, "--key", "id").succeeded().err())
        .contains("n stays text because of line 3");
    cli.load("T.csv", text, "--key", "id", "--missing", "N/A", "--yes").succeeded();
    assertThat(cli.column("T", "n")).containsExactly(5L, null, null, 6L);
  }

  @Test
  void anAmbiguousSpellingIsLeftToTheUser() {
    cli.load("T.csv", "a;b\n01/02/2024;x\n")
        .failed(Exit.BAD_INPUT, "line 2", "01/02/2024", "--dates");
    cli.load("T.csv", "a;b\nx;1.234\n").failed(Exit.BAD_INPUT, "line 2", "1.234", "--decimal");
    cli.load("T.csv", "a,b\nx,\"1,10\"\n").failed(Exit.BAD_INPUT, "line 2", "--decimal");
    cli.load(
            "T.csv",
            "a;b\n01/02/2024;1.234\n",
            "--dates",
            "dmy",
            "--decimal",
            "comma",
            "--zone",
            "Europe/Oslo")
        .succeeded();
    assertThat(cli.column("T", "a")).containsExactly(Instant.parse("2024-01-31T23:00:00Z"));
    assertThat(cli.column("T", "b")).containsExactly(1234L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      id,a/1,x/2,y/1,z        | line 4: the key T:1 is also on line 2
      id,a/1,x/2,y,z/3,z      | line 3: the row has 3 cells
      id,a/1,x/2/3,z          | line 3: the row has 1 cells
      id,a/1,x/,y             | line 3: the key id is empty
      id,a/1,x/0,y            | line 3: an id cannot be 0
      id,a/1,"x/y"/2,"z/3,z   | line 4: a quote is not closed
      id,a,a/1,x,y            | line 1: two columns are named a
      id,a/1,x,y/2,x,y        | line 1: this line has 2 cells
      1,x/2,y                 | line 1: this looks like data
      id,a/1,5/Total,5        | line 3: this looks like a row of totals
      id,a/int,int/1,5/2,five | line 4: a must be a whole number
      name,a/x,y              | --key names id
      id,a                    | has no rows
      ''                      | is empty
      """)
  void aBadFileIsReportedAndNothingIsWritten(String lines, String message) {
    cli.load("T.csv", lines.replace('/', '\n'), "--key", "id").failed(Exit.BAD_INPUT, message);
    assertThat(folder.resolve("store.db")).doesNotExist();
  }

  @Test
  void idsThatADataFrameWroteWithAPointAreIds() {
    cli.load("T.csv", "id,a\n1.0,x\n", "--key", "id").succeeded();
    assertThat(cli.all("T").get(0).key()).isEqualTo(Key.of("T", 1));
    cli.load("T.csv", "id,a\n1.5,x\n", "--key", "id").failed(Exit.BAD_INPUT, "fractions");
  }

  @Test
  void anOpenQuoteDoesNotPullTheFileIntoMemory() {
    cli.load("T.csv", "a,b\n1,\"x\n" + "2,y\n".repeat(2_200_000), "--delimiter", ",")
        .failed(Exit.BAD_INPUT, "left open");
  }

  @Test
  void longTextIsUnindexedUnlessAnIndexNeedsIt() {
    String text = "id,a\n1,short\n2," + "é".repeat(800) + "\n";
    cli.load("T.csv", text, "--key", "id").succeeded();
    assertThat(cli.all("T"))
        .extracting(entity -> entity.isUnindexed("a"))
        .containsExactly(false, true);
    cli.out("index", "build", "U", "--eq", "a");
    cli.load("U.csv", text).failed(Exit.BAD_INPUT, "line 3", "1,500");
    assertThat(cli.all("U")).isEmpty();
  }

  @Test
  void replacingOtherContentsNeedsConsent() {
    cli.load("T.csv", "id,a\n1,x\n", "--key", "id").succeeded();
    cli.load("T.csv", "id,a\n1,x\n", "--key", "id").succeeded();
    cli.load("T.csv", "id,a\n1,y\n2,z\n", "--key", "id")
        .failed(Exit.NOT_CONFIRMED, "replaces 1 entity", "--yes");
    assertThat(cli.column("T", "a")).containsExactly("x");
  }

  @Test
  void readsDsiosTypedColumns() {
    cli.load(
            "T.csv",
            """
        __key__,code,at,place,tags,owner,info,data,none,text
        int,string,datetime,geo,array,key,embed,blob,null,string:noindex
        7,12,__current__,"[59.9, 10.7]","[""a"", 1]","[""User"", 3]","{""w"": 2.5}",AQI=,null,
        """)
        .succeeded();
    Entity row = cli.all("T").get(0);
    assertThat(row.getInstant("at")).isAfter(Instant.now().minusSeconds(3600));
    assertThat(row)
        .isEqualTo(
            Entity.builder(Key.of("T", 7))
                .set("code", "12")
                .set("at", row.get("at"))
                .set("place", new GeoPoint(59.9, 10.7))
                .set("tags", List.of("a", 1))
                .set("owner", Key.of("User", 3))
                .set("info", Entity.embedded().set("w", 2.5).build())
                .set("data", new byte[] {1, 2})
                .set("none", null)
                .setUnindexed("text", "")
                .build());
  }

  @Test
  void anExportIsSafeInASpreadsheetAndReadsBack() {
    cli.out("put", "T:1", "{\"=n\": -5, \"a\": \"=1+1\", \"b\": \"'@x\", \"c\": \"x;=2\"}");
    String csv = cli.out("export", "--format", "csv");
    assertThat(csv).isEqualTo("__key__,'=n,a,b,c\nT:1,-5,'=1+1,''@x,\"x;=2\"\n");
    Cli other = cli.other("other.db");
    other.run(csv, false, "import", "-").succeeded();
    assertThat(other.all("T")).isEqualTo(cli.all("T"));
  }

  @Test
  void columnsCanBeNamedWithOrWithoutAHeader() {
    cli.load("T.csv", "ann;oslo\nbob;rome\n", "--columns", "name,city", "--key", "name")
        .succeeded();
    cli.load(
            "U.csv",
            "Name,Town\nann,oslo\nbob,rome\n",
            "--columns",
            "name,city",
            "--header-line",
            "1")
        .succeeded();
    assertThat(cli.column("T", "city"))
        .containsExactly("oslo", "rome")
        .isEqualTo(cli.column("U", "city"));
  }

  @Test
  void declaredTypesReadWhatLedgersAndSpreadsheetsWrite() {
    String text = "total,day\n\"(1,080.75)\",45365\n80.5-,45365.5\n１２．５,61\n";

    cli.load(
            "T.csv", text, "--type", "total=float", "--type", "day=serial_date", "--zone", "+01:00")
        .succeeded();

    assertThat(cli.column("T", "total")).containsExactly(-1080.75, -80.5, 12.5);
    assertThat(cli.column("T", "day"))
        .map(Object::toString)
        .containsExactly("2024-03-13T23:00:00Z", "2024-03-14T11:00:00Z", "1900-02-28T23:00:00Z");
    cli.load("U.csv", "a,b\n(-5),60\n", "--type", "a=int")
        .failed(Exit.BAD_INPUT, "a must be a whole");
    cli.load("U.csv", "a,b\n5²,60\n", "--type", "a=int")
        .failed(Exit.BAD_INPUT, "a must be a whole");
    cli.load("U.csv", "a,b\n5,60\n", "--type", "b=serial_date")
        .failed(Exit.BAD_INPUT, "March 1900");
  }
}
