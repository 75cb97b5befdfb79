"""Collections, maps and streams."""

TABLE = r"""
type Collection = Collection[$0]
  in java.util
  in java.lang Iterable
  size() -> natural = len($0)
  isEmpty() -> boolean = len($0) == 0
  contains(Object) -> boolean = $1 in $0
  toString() -> String = java.text($0)
  toArray() -> E[] = list($0)
  toArray(Array) does _ = list($0); $1[: len(_)] = _
  toArray(Array) -> E[] = list($0)
  iterator() -> Iterator<E> = java.Iterator($0)
  stream parallelStream() -> Stream<E> = $0
type List extends Collection<E> = list[$0]
  in java.util List ArrayList LinkedList Vector Queue Deque ArrayDeque
  in java.util.concurrent CopyOnWriteArrayList ConcurrentLinkedQueue
  new() = []
  new(int) = []
  new(Collection<T>) -> List<T> = list($1)
  static of(T...) -> List<T> = [$1]
  get(index) -> E = $0[$1]
  getFirst() -> E = $0[0]
  getLast() -> E = $0[-1]
  set(index, E) does $0[$1] = $2
  add addLast offer(E) does $0.append($1)
  add(index, E) does $0.insert($1, $2)
  addFirst(E) does $0.insert(0, $1)
  addAll(Collection) does $0.extend($1)
  remove(index) -> E = $0.pop($1)
  remove(Object) -> boolean = java.remove($0, $1)
  clear() = $0.clear()
  removeFirst() -> E = $0.pop(0)
  removeLast() -> E = $0.pop()
  removeAll(Collection) does $0[:] = [_ for _ in $0 if _ not in $1]
  removeIf(Function<E>) does $0[:] = [$2 for $2 in $0 if not $1]
  poll() -> E? = $0.pop(0) if $0 else None
  peek() -> E? = $0[0] if $0 else None
  indexOf(Object) -> int = $0.index($1) if $1 in $0 else -1
  subList(int, int) -> View<E> = java.substring($0, $1, $2)
# A copy that Java keeps linked to its source, so it has no rules that would change it.
type View extends Collection<E> = list[$0]
  get(index) -> E = $0[$1]
type Set extends Collection<E> = set[$0]
  in java.util Set HashSet
  new() = set()
  new(int) = set()
  new(Collection<T>) -> Set<T> = set($1)
  add(E) does $0.add($1)
  add(E) -> boolean = java.add($0, $1)
  addAll(Collection) does $0.update($1)
  clear() = $0.clear()
  remove(Object) does $0.discard($1)
  remove(Object) -> boolean = java.remove($0, $1)
  removeAll(Collection) does $0.difference_update(set($1))
  removeIf(Function<E>) does $0.difference_update({$2 for $2 in $0 if $1})
type LinkedHashSet extends Set<E> = java.OrderedSet[$0]
  in java.util
  new() = java.OrderedSet()
  new(Collection<T>) -> LinkedHashSet<T> = java.OrderedSet($1)
type Map = dict[$0, $1]
  in java.util Map HashMap LinkedHashMap Hashtable
  in java.util.concurrent ConcurrentMap ConcurrentHashMap
  new() = {}
  new(int) = {}
  new(Map) = dict($1)
  size() -> natural = len($0)
  isEmpty() -> boolean = len($0) == 0
  get(Object) -> V? = $0.get($1)
  getOrDefault(Object, V) -> V? = $0.get($1, $2)
  containsKey(Object) -> boolean = $1 in $0
  containsValue(Object) -> boolean = $1 in $0.values()
  put(K, V) does $0[$1] = $2
  putAll(Map) = $0.update($1)
  remove(Object) -> V? = $0.pop($1, None)
  clear() = $0.clear()
  keySet() -> View<K> = $0.keys()
  values() -> View<V> = $0.values()
  entrySet() -> View<Entry<K, V>> = $0.items()
  toString() -> String = java.text($0)
type Entry = tuple[$0, $1]
  in java.util.Map Entry
  getKey() -> K = $0[0]
  getValue() -> V = $0[1]
  toString $text() -> String = java.text({$0[0]: $0[1]})[1:-1]
type Iterator = java.Iterator[$0]
  in java.util
  hasNext() -> boolean = $0.has_next()
  next() -> E = $0.next()
type Arrays
  in java.util
  static asList(T...) -> List<T> = [$1]
  static stream(Array<T>) -> Stream<T> = $1
  static toString(Array) -> String = java.text($1)
type Collections
  in java.util
  static emptyList() -> List = []
  static emptyMap() -> Map = {}
  static singletonList(T) -> List<T> = [$1]
  static synchronizedList synchronizedSet synchronizedMap unmodifiableList(T) -> T = $1
  static addAll(List, Object...) does $1.extend([$2])
  static reverse(List) = $1.reverse()
  static shuffle(List) = random.shuffle($1)
  static sort(List) = $1.sort()

type Stream
  in java.util.stream
  static of(T...) -> Stream<T> = [$1]
  map mapToObj mapToInt mapToLong(Function<E>) -> Stream<R> = ($1 for $2 in $0)
  filter(Function<E>) -> Stream<E> = ($2 for $2 in $0 if $1)
  anyMatch(Function<E>) -> boolean = any($1 for $2 in $0)
  allMatch(Function<E>) -> boolean = all($1 for $2 in $0)
  noneMatch(Function<E>) -> boolean = not any($1 for $2 in $0)
  distinct() -> Stream<E> = dict.fromkeys($0)
  sorted() -> Stream<E> = sorted($0)
  limit(index) -> Stream<E> = islice($0, $1)
  skip(index) -> Stream<E> = islice($0, $1, None)
  sum() -> E = sum($0)
  boxed() -> Stream<E> = $0
  count() -> long = len(list($0))
  toList() -> List<E> = list($0)
  collect(ToList) -> List<E> = list($0)
  collect(ToSet) -> Set<E> = set($0)
  collect(Joining) -> String = $1.join(map(java.text, $0))
type Collectors
  in java.util.stream
  static toList() -> ToList = list
  static toSet() -> ToSet = set
  static joining() -> Joining = ""
  static joining(String) -> Joining = $1
"""
