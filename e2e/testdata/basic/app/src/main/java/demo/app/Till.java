package demo.app;

public class Till {
    public int twice(int price) {
        return demo.Sums.add(price, price);
    }
}
