import java.util.*;
import java.util.stream.*;

public class Flow {
    enum Kind { LIST, DETAIL }

    static final String NEWS = "news";

    static String describe(int code) {
        String said = "";
        switch (code) {
            case 1:
                said += "one ";
            default:
                said += "other ";
            case 2:
            case 3: {
                said += "few";
                break;
            }
            case -4:
                return "negative";
        }
        return said;
    }

    static void extend(List<Integer> numbers) {
        if (numbers.size() < 4) numbers.add(numbers.size());
    }

    public static void main(String[] args) {
        for (int code : new int[] {1, 2, 3, -4, 5}) System.out.println(describe(code));
        for (Kind kind : Kind.values()) {
            switch (kind) {
                case LIST -> System.out.println("list " + kind);
                case DETAIL -> System.out.println(kind.name() + (kind == Kind.valueOf("DETAIL")));
            }
        }
        switch ("news") {
            case NEWS: System.out.println("constant label");
        }
        for (int i = 0; i < 7; i += 2) {
            if (i == 2) continue;
            System.out.print(i);
        }
        for (int i = 3; i >= 0; i--) System.out.print(i);
        for (int i = 1; i <= 6; i++) {
            if (i == 2) i += 2;
            System.out.print(i);
        }
        int n = 0;
        do {
            if (++n < 3) continue;
            System.out.print("never");
        } while (n < 2);
        System.out.println(n);

        List<String> queue = new ArrayList<>(Arrays.asList("a", "b"));
        for (int i = 0; i < queue.size(); i++) {
            if (queue.get(i).length() < 2) queue.add(queue.get(i) + "x");
        }
        System.out.println(queue);
        List<Integer> numbers = new ArrayList<>();
        numbers.add(9);
        for (int i = 0; i < numbers.size(); i++) extend(numbers);
        numbers.remove(1);
        numbers.remove(Integer.valueOf(3));
        System.out.println(numbers);
        List<Integer> alias = numbers;
        for (int i = 0; i < numbers.size() && i < 3; i++) alias.add(i);
        for (int i = 0; i < numbers.size(); i++) if (i == 0) alias.add(7); else System.out.print(i);
        System.out.println();

        queue.forEach(entry -> {
            if (entry.endsWith("x")) return;
            System.out.println(entry);
        });
        queue.stream().filter(s -> s.length() > 1).map(String::toUpperCase).forEach(System.out::println);
        System.out.println(queue.stream().map(s -> s.substring(0, 1)).distinct().collect(Collectors.joining("+")));
        List<Integer> lengths = queue.stream().map(s -> {
            int length = s.length();
            return length * 2;
        }).collect(Collectors.toList());
        queue.removeIf(s -> s.startsWith("a"));
        System.out.println(lengths + " " + queue);

        Map<String, List<Integer>> groups = new LinkedHashMap<>();
        groups.put("odd", new ArrayList<>());
        groups.get("odd").add(1);
        groups.put("none", null);
        for (Map.Entry<String, List<Integer>> entry : groups.entrySet()) {
            System.out.println(entry.getKey() + "->" + entry.getValue() + " " + entry);
        }
        groups.forEach((key, value) -> System.out.println(key + value));
        groups.put("none", numbers);
        System.out.println(groups + " " + groups.get("even") + groups.keySet());
        Set<String> seen = new LinkedHashSet<>(Arrays.asList("z", "y", "z"));
        System.out.println(seen.add("y") + " " + seen.add("x") + " " + seen);
        Iterator<String> each = seen.iterator();
        while (each.hasNext()) System.out.print(each.next());
        String[] copy = new String[3];
        queue.toArray(copy);
        System.out.println(Arrays.toString(copy));
        int[][] grid = new int[2][2];
        grid[0][1]++;
        System.out.println(grid[0][1] + " " + grid[1][1]);

        try {
            String nothing = null;
            nothing.toLowerCase();
        } catch (NullPointerException e) {
            System.out.println("null");
        } finally {
            System.out.println("finally");
        }
    }
}
