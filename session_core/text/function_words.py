"""Words that say nothing of a picture. One that is also an English word of substance ("van", "hat") is left out."""

_BY_LANGUAGE = {
    "English": """a an the and or but of in on at to for from by with as is are was were be been being it its it's this
        that these those into onto over under above below near up down out off through across along around between
        among against amid amidst beside behind beneath while where when which who whose there here their they them
        his her he she we our you your i has have had will can very some any each all both such than then so also just
        inside outside within upon toward towards beyond atop during before after about like if yet every other
        another him itself herself himself what how do does could would should may might only too more most""",
    "Spanish, Portuguese": """el la los las un una unos unas de del y en con al por para desde hacia hasta sobre entre
        bajo tras que su sus se es está mientras como o os um uma da dos das na nas nos ao aos com em pelo pela sob seu
        sua enquanto e é""",
    "French, Italian": """le les des du et une dans avec au aux sur sous par depuis vers devant derrière qui sa ses est
        ce cette à où il lo gli uno di della delle dei degli dal dalla nel nella sul sulla alla che tra fra per""",
    "German, Dutch": """der die das dem ein eine einer einem einen eines und mit im von vom aus auf über unter vor
        hinter neben zwischen durch bei beim zu zum zur nach für am um ist sind sich als wie während seine ihre het een
        op uit naar voor onder boven bij aan zijn""",
    "Nordic": "och og från fra på av af till til med ett som är er ved vid över genom ja kanssa joka",
    "Polish, Czech": "w z ze od przez przy nad przed za po się jest oraz v s k ve je před přes",
    "Turkish": "bir ile için gibi bu üzerinde içinde altında arasında",
    "Indonesian, Vietnamese": "dari dengan yang ke pada dalam untuk sebuah từ và của với trong trên dưới một những các",
    "Russian, Ukrainian": """и в во на с со из от до к по у о об за под над при для через сквозь между перед возле около
        среди вдоль а но или как что это его её ее их он она они который которая которые і й з із від під та що""",
    "Greek": "ο η το οι τα και από με σε στο στη στην του της των ένα μια για",
    "Arabic, Hebrew": "من في على إلى عن مع تحت فوق بين عند التي الذي و של על עם את אל מן בין תחת",
    "Hindi": "से में पर का की के को और एक है हैं साथ लिए",
    "Thai": "จาก และ ของ ที่ ใน กับ บน ด้วย เป็น มี",
    "Korean": "그 이 저 한 및 와 과 위 위에 위의 아래 아래에 속 속에 속의 앞에 뒤에 옆에 사이로 있는 있다 함께 그리고",
    "Japanese": "の と を に は が で も へ や な た て る",
    "Chinese": """的 了 在 和 与 與 是 着 著 有 一 个 個 中 上 下 从 從 向 往 到 于 於 由 被 把 将 將 给 給 让 讓 为 為
        以 及 或 而 且 但 之 其 这 這 那 她 他 它 们 們 也 都 很 又 里 裡 过 過 得
        仿佛 如同 旁边 周围 前面 后面 非常""",
}
FUNCTION_WORDS = frozenset(word for words in _BY_LANGUAGE.values() for word in words.split())
SURELY_ENGLISH = frozenset(("the", "of", "with", "and", "at", "by", "from"))
