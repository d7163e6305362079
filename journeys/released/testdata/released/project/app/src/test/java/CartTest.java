import org.junit.*;

public class CartTest {
    @Test public void startsEmpty() { Assert.assertEquals(0, new Cart().size()); }
    @Test public void syncs() throws Exception { failOnce("syncs"); }
    @Test public void pays() { fail("declined"); }

    static void failOnce(String name) throws Exception {
        if (new java.io.File("build/" + name).createNewFile()) fail("not yet");
    }

    static void fail(String message) {
        AssertionError error = new AssertionError(message);
        error.setStackTrace(java.util.Arrays.copyOfRange(error.getStackTrace(), 1, 2));
        throw error;
    }
}
