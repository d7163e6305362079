import org.junit.*;

public class StoreTest {
    @BeforeClass public static void connect() throws Exception { CartTest.failOnce("connect"); }
    @Test public void reads() {}
    @Test public void writes() {}
}
