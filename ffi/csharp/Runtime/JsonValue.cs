using System;
using System.Collections.Generic;

namespace Wego
{
    /// <summary>Any JSON. A key or an index that it lacks gives null, and null reads as nothing or 0.</summary>
    public sealed class JsonValue
    {
        internal static readonly JsonValue Null = new JsonValue(null);

        /// <summary>Null, a bool, a long, a double, a string, or a list or dictionary of values.</summary>
        internal readonly object Inner;

        internal JsonValue(object inner) { Inner = inner; }

        public bool IsNull => Inner == null;
        public bool AsBool => !IsNull && (bool)Inner;
        public long AsLong => IsNull ? 0 : (long)Inner;
        public int AsInt => checked((int)AsLong);
        public string AsString => (string)Inner;

        public JsonValue this[string key]
        {
            get
            {
                var map = Inner as Dictionary<string, JsonValue>;
                JsonValue value;
                return map != null && map.TryGetValue(key, out value) ? value : Null;
            }
        }

        public JsonValue this[int index]
        {
            get
            {
                var list = Inner as List<JsonValue>;
                return list != null && index >= 0 && index < list.Count ? list[index] : Null;
            }
        }

        public List<T> AsList<T>(Converter<JsonValue, T> read) => ((List<JsonValue>)Inner)?.ConvertAll(read);

        public Dictionary<string, T> AsMap<T>(Converter<JsonValue, T> read)
        {
            if (IsNull) return null;
            var map = new Dictionary<string, T>();
            foreach (var pair in (Dictionary<string, JsonValue>)Inner) map[pair.Key] = read(pair.Value);
            return map;
        }
    }
}
