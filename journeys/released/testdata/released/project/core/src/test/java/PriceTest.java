import org.junit.*;

public class PriceTest {
    @Test public void nets() { Assert.assertEquals(1, new Price().net(2)); }
    @Ignore @Test public void rounds() {}
}
