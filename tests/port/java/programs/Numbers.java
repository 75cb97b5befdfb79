import java.util.*;

public class Numbers {
    static final int PAGE_SIZE = 20;
    static int calls = 0;

    static int next() { return ++calls; }
    static double half(double value) { return value / 2; }

    public static void main(String[] args) {
        int total = -47;
        System.out.println(total / PAGE_SIZE + " " + total % PAGE_SIZE + " " + 47 / -20 + " " + 47 % -20);
        System.out.println((41 + PAGE_SIZE - 1) / PAGE_SIZE);
        System.out.println(1 + 2 + "x" + 1 + 2 + 'c' + (1 + 2));
        double share = 7;
        System.out.println(share + " " + share / 2 + " " + 7 / 2 + " " + (double) 7 / 2 + " " + half(3));
        System.out.println(1e7 + " " + 12345678.9 + " " + 0.0001 + " " + -7.5 % 2 + " " + 100.0);
        System.out.println((int) -3.9 + " " + (int) 5000000000L + " " + Math.round(2.5) + Math.round(-2.5));
        System.out.println((int) Math.ceil(41 / 20.0) + " " + Math.max(1, 2.0) + " " + (true ? 1 : 2.0));
        int rounded = 5;
        rounded *= 1.5;
        rounded /= -2;
        rounded -= 1 - 4;
        System.out.println(rounded);
        System.out.println(010 + " " + 0xFF + " " + 0xFFFFFFFF + " " + 1_000L + " " + (6 & 3 | 8));
        char letter = 'a';
        letter += 2;
        letter++;
        System.out.println(letter + " " + (letter + 1) + " " + (char) (letter + 1) + " " + ('9' - '0'));
        System.out.println(letter > 'a' && letter == 100);
        int i = 5;
        int j = i++ + ++i;
        System.out.println(i + " " + j + " " + calls++ + " " + next() + " " + calls);
        Integer missing = null;
        System.out.println("n=" + missing + (missing == null) + Integer.valueOf("-12") * 2);
        for (String digits : new String[] {"12", " 12", "1_2", "", null, "99999999999", "+7"}) {
            try {
                System.out.println(Integer.parseInt(digits));
            } catch (NumberFormatException e) {
                System.out.println("not a number: " + digits);
            }
        }
        System.out.println(String.format("%03d|%5s|%-5s|%.2f|%.0f|%,d|%s|%1$x|%%", 10, "a", true, 1.005, 2.5, 1234567, null));
        for (double each : new int[] {1, 2}) System.out.println(each);
        System.out.println(!(i > 1) == (j < 0));
    }
}
